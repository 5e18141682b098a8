"""Puts a message together."""

import re
import socket
from collections.abc import Callable, Iterable, Sequence
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage, MIMEPart
from email.policy import SMTP
from email.utils import localtime, make_msgid
from typing import Any

from engine.connectors.files.naming import time_stamp
from engine.connectors.mail.attachments import Attachment
from engine.connectors.mail.options import EmbeddedImage, MailOptions
from engine.errors import HopError
from engine.runtime.participant import Participant
from engine.values.encodings import codec

# Gives the text that an option stands for: with its variables resolved, or the value of the field that it names.
TextOf = Callable[[str], str]

_POLICY = SMTP.clone(cte_type="7bit")
_PRIORITIES = {"normal": "2", "low": "3"}
_ADDRESS = re.compile(r"(?:(?P<name>[^<>]*)<)?(?P<address>[!-;=?-~]+)(?(name)>)")


def compose(options: MailOptions, text_of: TextOf, body: str, attachments: Sequence[Attachment]) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["Date"] = localtime()
    message["From"] = _address(text_of(options.sender).strip(), "sender", text_of(options.sender_name))
    lists = {"Reply-To": options.reply_to, "To": options.to, "Cc": options.cc, "Bcc": options.bcc}
    for header, option in lists.items():
        if addresses := [_address(word, header) for word in re.findall(r"[^\s,;]+", text_of(option))]:
            message[header] = addresses
    if "To" not in message:
        raise HopError("The mail has no destination address")
    message["Message-ID"] = make_msgid(domain=socket.gethostname())
    for header, value in {"Subject": text_of(options.subject), **_priority(options)}.items():
        if value:
            message[header] = _one_line(value)
    message["MIME-Version"] = "1.0"
    only_images = attachments and all(each.content_id for each in attachments)
    message["Content-Type"] = "multipart/related" if only_images else "multipart/mixed"
    for part in (_text_part(options, body), *map(_file_part, attachments)):
        message.attach(part)  # type: ignore[arg-type]
    return message


def embedded_images(owner: Participant[Any], images: Iterable[EmbeddedImage]) -> list[Attachment]:
    found = []
    for image in images:
        file = owner.locate(image.file)
        if file.exists() and not file.is_folder():
            found.append(Attachment.of(file, owner.resolve(image.content_id)))
        else:
            owner.log.error(f"The image {file} does not exist, so the mail goes without it")
    return found


def date_text(seconds: float = 0) -> str:
    """By default of now."""
    return time_stamp("yyyy/MM/dd HH:mm:ss.SSS", int(seconds * 1000))


def contact_lines(options: MailOptions, text_of: TextOf) -> list[str]:
    person, phone = text_of(options.contact_person), text_of(options.contact_phone)
    if options.only_comment or not (person or phone):
        return []
    # Hop does write "null".
    details = [f"Person to contact : {person or 'null'}", f"Telephone number  : {phone or 'null'}"]
    return ["Contact information :", "-" * 21, *details, ""]


def _address(text: str, role: str, name: str = "") -> Address:
    if not text:
        raise HopError(f"The mail has no {role} address")
    try:
        if parts := _ADDRESS.fullmatch(text):
            name = _one_line(name or parts["name"] or "").strip().strip('"')
            # A bare user name is an address on the server itself.
            is_local = re.fullmatch(r"[\w.+-]+", parts["address"])
            return Address(name, parts["address"]) if is_local else Address(name, addr_spec=parts["address"])
    except (ValueError, IndexError, MessageError):
        pass
    raise HopError(f"The {role} address {text!r} is not valid")


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _priority(options: MailOptions) -> dict[str, str]:
    if not options.has_priority:
        return {}
    priority = _PRIORITIES.get(options.priority, "1")
    return {"X-Priority": priority, "Importance": options.importance, "Sensitivity": options.sensitivity}


def _text_part(options: MailOptions, body: str) -> MIMEPart:
    part = MIMEPart(_POLICY)
    if options.is_html:
        charset = options.encoding or "ISO-8859-1"
        content = body.encode(codec(charset), "xmlcharrefreplace")
        part.set_content(content, "text", "html", params={"charset": charset})
    else:
        part.set_content(body)
    return part


def _file_part(attachment: Attachment) -> MIMEPart:
    part, kind = MIMEPart(_POLICY), attachment.media_type.split("/")
    if attachment.content_id:
        part.set_content(attachment.content, *kind, cid=f"<{_one_line(attachment.content_id)}>")
    else:
        charset = {"charset": "UTF-8"} if kind[0] == "text" else {}
        part.set_content(attachment.content, *kind, filename=_one_line(attachment.name), params=charset)
    return part
