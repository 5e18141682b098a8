"""Check and transform XML files."""

TYPES = {
    "DTD_VALIDATOR": "validators:DtdValidator",
    "XML_WELL_FORMED": "well_formed:WellFormed",
    "XSD_VALIDATOR": "validators:XsdValidator",
    "XSLT": "xslt:Xslt",
}
