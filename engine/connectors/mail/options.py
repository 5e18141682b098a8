"""The options of both the Mail action and the Mail transform. In the transform, most text names a field."""

from engine.definitions.options import PATH, options, tag

MAIL_CONNECTION = "MailServerConnection"


@options
class EmbeddedImage:
    file: str = tag("image_name", default="", refers_to=PATH, label="Image")
    content_id: str = ""


@options
class MailOptions:
    connection: str = tag("connectionName", default="", refers_to=MAIL_CONNECTION)
    server: str = tag(default="", label="SMTP server")
    port: str = ""
    logs_in: bool = tag("use_auth", default=False, label="Use authentication")
    user: str = tag("auth_user", default="", label="Authentication user")
    password: str = tag("auth_password", default="", label="Authentication password", secret=True)
    with_oauth: bool = tag("usexoauth2", default=False, label="Use XOAUTH2")
    is_secure: bool = tag("use_secure_auth", default=False, label="Use secure authentication")
    security: str = tag("secureconnectiontype", default="", label="Secure connection type")
    trusted_hosts: str = ""
    check_server_identity: bool = False

    sender: str = tag("replyto", default="", label="Sender address")
    sender_name: str = tag("replytoname", default="")
    to: str = tag("destination", default="", label="Destination address")
    cc: str = tag("destinationCc", default="")
    bcc: str = tag("destinationBCc", default="")
    reply_to: str = tag("replyToAddresses", default="")

    subject: str = ""
    comment: str = ""
    only_comment: bool = tag(default=False, label="Only send comment in mail body")
    include_date: bool = False
    # Hop misspells it in the action.
    contact_person: str = tag("contact_persion", "contact_person", default="")
    contact_phone: str = ""
    is_html: bool = tag("use_HTML", default=False, label="Use HTML format in mail body")
    encoding: str = ""
    images: list[EmbeddedImage] = tag("embeddedimages/embeddedimage", factory=list, label="Embedded images")

    has_priority: bool = tag("use_Priority", default=False, label="Manage priority")
    priority: str = ""
    importance: str = ""
    sensitivity: str = ""

    zip_files: bool = False
    zip_name: str = ""
