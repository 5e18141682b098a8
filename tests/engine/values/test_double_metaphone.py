from engine.values.double_metaphone import double_metaphone

# Between them they use every rule. The codes are those of Commons Codec 1.22, which Hop 2.19 calls.
CODES = """
AVERAGE=AFRJ, Aaliyah=AL, Aamirah=AMR, Abagail=APKL, Abascal=APSK, Abbassi=APS, Abdalla=APTL, Abellán=APLN,
Abraham=APRH, Abshire=APXR, Acarkan=AKRK, Account=AKNT, Acevedo=ASFT, Acharya=AXR, Advaith=ATF0, Agapito=AKPT,
Aisling=ALNK, Alcázar=ALKS, Alexina=ALKS, Aloisia=ALS, Aloisio=ALS, Anciaux=ANS, Andjela=ANTJ, Angerer=ANKR,
Antione=ANXN, Aschman=AXMN, Azeglio=ASKL, Bachler=PKLR, Baleegh=PLK, Barbier=PRP, Bastian=PSXN, Benigna=PNN,
Binaghi=PN, Bouchra=PKR, Bridger=PRJR, Bridgit=PRJT, Butcher=PXR, Carocci=KRX, Chemtai=KMT, Edgardo=ATKR,
Escobar=ASKP, Escrivá=ASKF, Gaughan=KFN, Gebhard=KPRT, Getrude=KTRT, Ghaalib=KLP, Ghiyath=J0, Gramsci=KRMS,
Ignacia=AKNS, Kithome=KTM, Knowles=NLS, Miscell=MSL, Naazhim=NJM, Pascual=PSKL, Schemas=SKMS, Schwarz=XRS,
Stucchi=STX, Success=SKSS, Díscín=TSKN, Gascón=KSKN, Lubowitz=LPTS, Lucciano=LXN, Mac Cuag=MKK, accident=AKST,
Mac Gaora=MKR, Hodkiewicz=HTKT, SCD=SK, Ó Blioscáin=PLSK, Ó Scéacháin=SKKN, Jarkko'access=JRKX, LJJ=L, MCCIHU=MKSH,
Dinçsü=TNSS, WICZ=AKS
"""


def test_the_codes_are_hops():
    expected = dict(each.strip().split("=") for each in CODES.split(","))
    assert {word: double_metaphone(word) for word in expected} == expected


def test_blank_text_has_no_code():
    assert double_metaphone(" ") is None
