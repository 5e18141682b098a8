from collections.abc import Iterable, Sequence

from engine.connectors.files.listing import files_in, matching, name_filter
from engine.connectors.mail.attachments import Attachment, zipped
from engine.connectors.mail.delivery import deliver
from engine.connectors.mail.message import TextOf, compose, contact_lines, date_text, embedded_images
from engine.connectors.mail.options import MailOptions
from engine.connectors.mail.server import load_connection, server_of
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.runtime.description import Given, Surroundings
from engine.transforms.external.per_row import CallPerRow
from engine.values.datasets import Dataset
from engine.values.field import Field
from engine.values.types import HopType, Row, Value


@options
class MailTransformOptions(MailOptions):
    source: str = tag("sourcefilefoldername", default="", refers_to=PATH, label="Filename/foldername")
    wildcard: str = tag("sourcewildcard", default="")
    include_subfolders: bool = False
    source_in_field: bool = tag("isFilenameDynamic", default=False, label="Dynamic filenames")
    source_field: str = tag("dynamicFieldname", default="", label="Filename field")
    wildcard_field: str = tag("dynamicWildcard", default="")
    zip_name_in_field: bool = tag("zipFilenameDynamic", default=False, label="Is zip filename dynamic")
    zip_name_field: str = tag("dynamicZipFilename", default="")
    zip_above_megabytes: str = tag("zip_limit_size", default="", label="Zip files if size greater than")
    content_in_field: bool = tag("attachContentFromField", default=False, label="Attach content file")
    content_field: str = tag("attachContentField", default="")
    content_name_field: str = tag("attachContentFileNameField", default="", label="Filename fieldname")
    adds_message: bool = tag("include_message_in_output", default=False, label="Include message (eml) in output")
    message_field: str = tag("message_output_field", default="")

    shown_first = ("connection", "server", "port", "sender", "to", "subject", "comment")


class Mail(CallPerRow[MailTransformOptions]):
    title = "Mail"
    category = "Utility"
    side_effect = "sends mail"
    error_code = "MAIL001"
    _images: list[Attachment] | None = None

    def open(self) -> None:
        self._connection = load_connection(self, self.options)
        self._zip_above = self.number(self.options.zip_above_megabytes, "The size to zip from", blank=0) * 2**20
        if self.options.adds_message and not self.options.message_field:
            raise HopError("No field is named for the message")

    @classmethod
    def result_fields(cls, options: MailTransformOptions) -> Sequence[Field]:
        return [Field(options.message_field)] if options.adds_message else []

    @classmethod
    def input_names(cls, options: MailTransformOptions, given: Surroundings) -> Iterable[str | None]:
        names = [options.sender, options.sender_name, options.to, options.cc, options.bcc, options.reply_to]
        names += [options.subject, options.comment, options.contact_person, options.contact_phone]
        if not given.resolve(options.connection):
            names += [options.server, options.port, *[options.user, options.password] * options.logs_in]
        if options.content_in_field:
            names += [options.content_field, options.content_name_field]
        else:
            names += [options.source_field, options.wildcard_field] * options.source_in_field
            names += [options.zip_name_field] * options.zip_name_in_field
        return filter(None, names)

    @classmethod
    def datasets_read(cls, options: MailTransformOptions, given: Given) -> Sequence[Dataset]:
        is_listed = given.text(options.source) and not (options.content_in_field or options.source_in_field)
        attached = [matching(given, options.source, options.wildcard)] if is_listed else []
        return attached + [given.file(image.file) for image in options.images]

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        options = self.options

        def text_of(name: str) -> str:
            if name and name == options.port:
                return str(self.value(row, name, HopType.INTEGER) or "")
            return self.text(row, name or None) or ""

        # Not before the first row, since the same pipeline may be what makes them.
        if self._images is None:
            self._images = embedded_images(self, options.images)
        server = server_of(self, self._connection or options, self.resolve if self._connection else text_of)
        message = compose(options, text_of, self._body(text_of), [*self._attachments(row, text_of), *self._images])
        deliver(self, server, message)
        yield [message.as_string()] if options.adds_message else []

    def _body(self, text_of: TextOf) -> str:
        comment = text_of(self.options.comment)
        lines = [comment, ""] if comment else []
        if self.options.include_date:
            lines += [f"Message date: {date_text()}", ""]
        return "".join(f"{line}\n" for line in (*lines, *contact_lines(self.options, text_of)))

    def _attachments(self, row: Row, text_of: TextOf) -> list[Attachment]:
        options = self.options
        if options.content_in_field:
            content = self.binary(row, options.content_field) or (self.text(row, options.content_field) or "").encode()
            return [Attachment(text_of(options.content_name_field), content)]
        if options.source_in_field:
            name, wildcard = text_of(options.source_field), text_of(options.wildcard_field)
        else:
            name, wildcard = self.resolve(options.source), self.resolve(options.wildcard)
        if not name:
            return []
        source = self.locate_as_is(name)
        if not source.exists():
            self.log.error(f"{source} does not exist, so the mail goes without it")
            return []
        files = [source]
        if source.is_folder():
            files = list(files_in(source, name_filter(wildcard), subfolders=options.include_subfolders))
        if options.zip_files and files and (not self._zip_above or sum(f.size() for f in files) > self._zip_above):
            zip_name = text_of(options.zip_name_field) if options.zip_name_in_field else self.resolve(options.zip_name)
            return [zipped(zip_name, files)]
        return [Attachment.of(file) for file in files]
