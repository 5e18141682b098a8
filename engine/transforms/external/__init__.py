"""Call other programs and servers."""

TYPES = {
    "ExecProcess": "execute_process:ExecuteProcess",
    "Http": "http_client:HttpClient",
    "HttpPost": "http_post:HttpPost",
    "Mail": "mail:Mail",
    "Rest": "rest_client:RestClient",
}
