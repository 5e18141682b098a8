"""Call other programs and servers."""

TYPES = {
    "HTTP": "http:Http",
    "MAIL": "mail:Mail",
    "PING": "reachability:Ping",
    "SHELL": "shell:Shell",
    "TELNET": "reachability:Telnet",
    "WEBSERVICE_AVAILABLE": "http:WebServiceAvailable",
}
