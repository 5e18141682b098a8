"""Read, write, check and transform XML."""

TYPES = {
    "AddXML": "add_xml:AddXml",
    "AdvancedXMLOutput": "advanced_xml_output:AdvancedXmlOutput",
    "getXMLData": "get_xml_data:GetXmlData",
    "XMLInputStream": "xml_input_stream:XmlInputStream",
    "XMLJoin": "xml_join:XmlJoin",
    "XMLOutput": "xml_output:XmlOutput",
    "XSDValidator": "xsd_validator:XsdValidator",
    "XSLT": "xslt:Xslt",
}
