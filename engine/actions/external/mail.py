import html
from collections.abc import Iterator

from engine.connectors.mail.attachments import Attachment, zipped
from engine.connectors.mail.delivery import deliver
from engine.connectors.mail.message import compose, contact_lines, date_text, embedded_images
from engine.connectors.mail.options import MailOptions
from engine.connectors.mail.server import load_connection, server_of
from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.runtime.workflow import Visit


@options
class MailActionOptions(MailOptions):
    include_files: bool = tag(default=False, label="Attach files to message")
    file_kinds: list[str] = tag("fileTypes/fileType", factory=list, label="File types")

    shown_first = ("connection", "server", "port", "sender", "to", "subject", "comment")


class Mail(Action[MailActionOptions]):
    title = "Mail"
    category = "Mail"
    only_tells = True

    @classmethod
    def describe(cls, options: MailActionOptions, given: Given) -> Description:
        return Description(reads=[given.file(image.file) for image in options.images])

    def execute(self, result: Result) -> bool:
        options = self.options
        server = server_of(self, load_connection(self, options) or options, self.resolve)
        body = self._body(result)
        shown = (image for image in options.images if f"cid:{self.resolve(image.content_id)}" in body)
        attachments = [*self._attachments(result), *embedded_images(self, shown)]
        deliver(self, server, compose(options, self.resolve, body, attachments))
        return True

    def _attachments(self, result: Result) -> list[Attachment]:
        options = self.options
        if not options.include_files or not result.files:
            return []
        files = [each.location for each in result.files.values() if each.kind in options.file_kinds]
        if options.zip_files:
            return [zipped(self.resolve(options.zip_name), files)]
        return [Attachment.of(file) for file in files if file.exists() and not file.is_folder()]

    def _body(self, result: Result) -> str:
        options = self.options
        comment = self.resolve(options.comment)
        comment += "\n\n" if comment else ""
        lines = ["", f"Message date: {date_text()}", ""] if options.include_date else []
        if not options.only_comment:
            heading = ["Workflow:", "-----", f"JobName    : {self.workflow.name}", f"Action   : {self.name}", ""]
            lines = [*heading, *lines, *self._outcome(result), *contact_lines(options, self.resolve), *self._path()]
        if not options.is_html:
            return comment + "".join(f"{line}\n" for line in lines)
        comment = comment if options.only_comment else comment.replace("\n", "<br>")
        return comment + "".join(f"{html.escape(line, quote=False)}<br>" for line in lines)

    def _outcome(self, result: Result) -> list[str]:
        own = next(visit for visit in tuple(self.workflow.trail) if visit.id == self.id)
        return [
            "Previous results:",
            "-" * 17,
            f"Action Nr         : {max(own.depth - 1, 0)}",
            f"Errors               : {result.errors}",
            f"Lines read           : {result.lines.read}",
            f"Lines written        : {result.lines.written}",
            f"Lines input          : {result.lines.input}",
            f"Lines output         : {result.lines.output}",
            f"Lines updated        : {result.lines.updated}",
            f"Lines rejected       : {result.lines.rejected}",
            f"Script exist status  : {result.exit_status}",
            f"Result               : {str(result.success).lower()}",
            "",
        ]

    def _path(self) -> list[str]:
        name = self.workflow.name
        start = f"Start : Start of workflow execution ({date_text(self.workflow.started_at or 0)})"
        steps = [start, *(step for visit in tuple(self.workflow.trail) for step in _steps(visit))]
        return ["Path to this action:", "-" * 24, name, *(f"  {name} :  : {step}" for step in steps)]


def _steps(visit: Visit) -> Iterator[str]:
    yield f"{visit.name} : {visit.reason} : Start of action ({date_text(visit.started_at)})"
    if visit.result and visit.ended_at:
        result = visit.result
        summary = f"nr={visit.depth}, errors={result['errors']}, exit_status={result['exit_status']}"
        ending = f"result={str(result['success']).lower()}"
        yield f"{visit.name} : [{summary}, {ending}] : End of action ({date_text(visit.ended_at)})"
