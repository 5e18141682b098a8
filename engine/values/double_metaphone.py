"""The primary code of Lawrence Philips' Double Metaphone, as Hop computes it."""

import regex

_CODE_LENGTH = 4


def _word_starts(pattern: str) -> str:
    """A condition that holds at any letter of such a word."""
    return f"(?<=^(?={pattern}).*)"


_VOWEL = "[AEIOUY]"
_GERMANIC = _word_starts("V[AO]N |SCH")
_NOT_SLAVIC = _word_starts("(?!.*(?:[WK]|CZ))")
_SPANISH_SAINT = _word_starts("SAN ")
# At each letter, the first rule that matches gives the sound of the letters that it takes. Other letters are silent.
_RULES = (
    ("^(?:[GKP](?=N)|W(?=R)|P(?=S))", ""),
    (f"^{_VOWEL}|^W(?={_VOWEL}|H)", "A"),
    ("BB?", "P"),
    ("CH(?=IA)|(?<=[^AEIOUY]A)CH(?![IE])|(?<=[BM]A)CH(?=ER)|(?<=.)CH(?=AE)", "K"),
    ("^CH(?=ARAC|ARIS|OR(?!E)|YM|EM)|(?<=OR)CH(?=ES|ID)|(?<=AR)CH(?=IT)|CH(?=[TS])", "K"),
    (f"(?<=^|[AOUE])CH(?=[LRNMBHFVW ]|$)|CH{_GERMANIC}|CH{_word_starts('MC')}", "K"),
    ("CH|CCIA", "X"),
    ("Ç|^CA(?=ESAR)|(?<!WI)CZ|C[IEY]", "S"),
    ("(?<=^M)C(?=C[EI])", "K"),
    ("(?<=^A)CC(?!HU)[IEH]|(?<=U)CCE(?=[ES])", "KS"),
    ("(?<!^M)CC(?!HU)[IEH]", "X"),
    ("C(?:[CKGQ]| [CQG])?", "K"),
    ("DG[IEY]", "J"),
    ("DG", "TK"),
    ("D[TD]?", "T"),
    ("FF?|VV?|PH", "F"),
    ("^GH(?=I)", "J"),
    (f"(?<!{_VOWEL})GH", "K"),
    ("(?<=[BHD]..?|[BH]...|I)GH", ""),
    ("(?<=[CGLRT].U)GH", "F"),
    ("GH", "K"),
    (f"(?<!^{_VOWEL})GN(?!EY){_NOT_SLAVIC}", "N"),
    ("GN", "KN"),
    (f"GL(?=I){_NOT_SLAVIC}", "KL"),
    ("^G(?:Y|E(?=[SPBLYIR])|I(?=[BLNE]))", "K"),
    (f"(?<![EI])G(?:E(?=R)|(?<![RO]G)Y){_word_starts('(?![DRM]ANGER)')}", "K"),
    (f"G[EIY]{_GERMANIC}|GE(?=T)|GG{_GERMANIC}", "K"),
    ("G[EIY]|(?<=[AO])GG(?=I)", "J"),
    ("GG?|KK?|QQ?", "K"),
    (f"(?<=^|{_VOWEL})H{_VOWEL}|^J(?=OSE(?: |$))|J{_SPANISH_SAINT}", "H"),
    ("J(?=OSE|$)|^JJ?|(?<![SKL])J(?![LTKSNMBZ])J?", "J"),
    ("JJ", ""),
    ("LL?", "L"),
    ("(?<=U)MB(?=ER|$)|MM?", "M"),
    ("NN?|Ñ", "N"),
    ("P[PB]?", "P"),
    (f"(?<=(?<!M[EA])IE)R${_NOT_SLAVIC}", ""),
    ("RR?|WR", "R"),
    ("(?<=[IY])S(?=L)|(?<=[AO]I)S$", ""),
    ("SH(?=EIM|OEK|OL[MZ])|SI[OA]|SC[IEY]", "S"),
    ("SCH(?=OO|UY|E[DM])|SC(?!H).?", "SK"),
    ("^S(?=UGAR)|SC?H|TIO(?=N)|TIA|TCH", "X"),
    ("S[SZ]?|^X", "S"),
    (f"TH(?=[OA]M)|T(?:H|T(?=H)){_GERMANIC}", "T"),
    ("TH|TT(?=H)", "0"),
    ("T[TD]?", "T"),
    (f"W{_word_starts('SCH')}", ""),
    ("WI[CT]Z", "TS"),
    ("(?<=[AO]U)X$", ""),
    ("X[CX]?", "KS"),
    ("ZH", "J"),
    ("ZZ?", "S"),
)
_SOUNDS = regex.compile("|".join(f"({pattern})" for pattern, _ in _RULES), regex.DOTALL)


def double_metaphone(text: str) -> str | None:
    """None for blank text."""
    word, code = text.strip().upper(), ""
    for found in _SOUNDS.finditer(word):
        code += _RULES[(found.lastindex or 1) - 1][1]
        if len(code) >= _CODE_LENGTH:
            break
    return code[:_CODE_LENGTH] if word else None
