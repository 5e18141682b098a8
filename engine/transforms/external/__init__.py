"""Call other programs and servers."""

TYPES = {
    "CubeInput": "cube_files:CubeInput",
    "CubeOutput": "cube_files:CubeOutput",
    "ExecProcess": "execute_process:ExecuteProcess",
    "Html2Text": "html_to_text:HtmlToText",
    "Http": "http_client:HttpClient",
    "HttpPost": "http_post:HttpPost",
    "Mail": "mail:Mail",
    "Rest": "rest_client:RestClient",
    "SFTPPut": "sftp_put:SftpPut",
    "SSH": "ssh_commands:SshCommands",
    "WebServiceAvailable": "web_service_available:WebServiceAvailable",
}
