"""The options of both the Mail action and the Mail transform. In the transform, most text names a field."""

from engine.definitions.options import PATH, options, tag

MAIL_CONNECTION = "MailServerConnection"


@options
class EmbeddedImage:
    file: str = tag("image_name", default="", refers_to=PATH)
    content_id: str = ""


@options
class MailOptions:
    connection: str = tag("connectionName", default="", refers_to=MAIL_CONNECTION)
    server: str = ""
    port: str = ""
    logs_in: bool = tag("use_auth", default=False)
    user: str = tag("auth_user", default="")
    password: str = tag("auth_password", default="")
    with_oauth: bool = tag("usexoauth2", default=False)
    is_secure: bool = tag("use_secure_auth", default=False)
    security: str = tag("secureconnectiontype", default="")
    trusted_hosts: str = ""
    check_server_identity: bool = False

    sender: str = tag("replyto", default="")
    sender_name: str = tag("replytoname", default="")
    to: str = tag("destination", default="")
    cc: str = tag("destinationCc", default="")
    bcc: str = tag("destinationBCc", default="")
    reply_to: str = tag("replyToAddresses", default="")

    subject: str = ""
    comment: str = ""
    only_comment: bool = False
    include_date: bool = False
    # Hop misspells it in the action.
    contact_person: str = tag("contact_persion", "contact_person", default="")
    contact_phone: str = ""
    is_html: bool = tag("use_HTML", default=False)
    encoding: str = ""
    images: list[EmbeddedImage] = tag("embeddedimages/embeddedimage", factory=list)

    has_priority: bool = tag("use_Priority", default=False)
    priority: str = ""
    importance: str = ""
    sensitivity: str = ""

    zip_files: bool = False
    zip_name: str = ""
