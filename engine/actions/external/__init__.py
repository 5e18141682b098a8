"""Call other programs and servers."""

TYPES = {
    "HTTP": "http:Http",
    "MAIL": "mail:Mail",
    "PING": "reachability:Ping",
    "SFTP": "sftp:SftpGet",
    "SFTPPUT": "sftp:SftpPut",
    "SHELL": "shell:Shell",
    "TELNET": "reachability:Telnet",
    "WEBSERVICE_AVAILABLE": "http:WebServiceAvailable",
}
