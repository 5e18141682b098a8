import pytest

from tests.engine.support import dummy, grid, pipeline, run, transform
from tests.servers.smtp import PASSWORD, USER


def send(smtp, *rows, bad=(), **options):
    fields = ["host", "port:Integer", "user", "password", "from", "to", "text", "file"]
    source = grid("In", fields, [["127.0.0.1", smtp.port, USER, PASSWORD, "me@x.org", *row] for row in rows])
    login = {"server": "host", "port": "port", "use_auth": True, "auth_user": "user", "auth_password": "password"}
    mail = transform("Mail", "Mail", replyto="from", destination="to", subject="text", comment="text", **login)
    return run(pipeline(source, mail | options, *bad, errors=[("Mail", each["name"]) for each in bad]))


def attached(mail):
    return {part.get_filename(): part.get_payload(decode=True) for part in mail.message.iter_attachments()}


def test_each_row_is_a_mail_and_its_text_cannot_add_a_header(smtp):
    rows = ["a@x.org", "Hé\nBcc: evil@x.org", None], ["b@x.org", "Two", None]
    outcome = send(smtp, *rows, include_message_in_output=True, message_output_field="eml")
    assert [(each.recipients, each.logged_in) for each in smtp.mail] == [(["a@x.org"], True), (["b@x.org"], True)]
    assert smtp.mail[0].message["Subject"] == "Hé Bcc: evil@x.org"
    assert smtp.mail[1].message.get_body().get_content() == "Two\r\n\r\n"
    assert "Subject: Two" in outcome.rows("Mail")[1][-1]


@pytest.mark.parametrize("address", ["a@x.org nobody@x.org", "a@x.org\nBcc: b@x.org", "a@x.org>", "a@", None])
def test_a_bad_address_goes_down_the_error_hop_and_nobody_gets_the_mail(smtp, address):
    outcome = send(smtp, [address, "Hi", None], bad=[dummy("Bad")])
    assert ([row[-1] for row in outcome.rows("Bad")], smtp.mail) == (["MAIL001"], [])


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["a.csv"]),
        ({"include_subfolders": True}, ["a.csv", "c.csv"]),
        ({"zip_files": True, "zip_name": "all.zip"}, ["all.zip"]),
        ({"zip_files": True, "zip_name": "all.zip", "zip_limit_size": 1}, ["a.csv"]),
    ],
)
def test_files_of_a_folder_are_attached(smtp, tmp_path, options, names):
    (tmp_path / "sub").mkdir()
    for name in ("a.csv", "b.txt", "sub/c.csv"):
        (tmp_path / name).write_text(name)
    source = {"isFilenameDynamic": True, "dynamicFieldname": "file", "dynamicWildcard": "text"}
    send(smtp, ["a@x.org", r".*\.csv", tmp_path], **source, **options)
    assert sorted(attached(smtp.mail[0])) == names


def test_a_field_can_be_the_attachment(smtp):
    content = {"attachContentFromField": True, "attachContentField": "text", "attachContentFileNameField": "file"}
    send(smtp, ["a@x.org", "é\n", "ñ.txt"], **content)
    assert attached(smtp.mail[0]) == {"ñ.txt": "é\n".encode()}
