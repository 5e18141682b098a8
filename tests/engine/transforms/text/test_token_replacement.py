from tests.engine.transforms.grids import listing, through


def fill(rows, *, succeeds=True, **options):
    options |= listing({"field_name": "name", "token_name": "who"})
    return through(["name", "other"], rows, "TokenReplacementPlugin", options, succeeds=succeeds)


def test_unknown_tokens_stay_and_an_empty_value_loses_no_text():
    outcome = fill([["Ana"], [None]], input_text="${who}: ${what} ${who", output_field_name="out")
    assert outcome.batch("It").values("out") == ["Ana: ${what} ${who", ": ${what} ${who"]


def test_each_row_may_bring_its_template():
    outcome = fill(
        [["A", "<${who}>"], ["B", "${who}!"]], input_type="field", input_field_name="other", output_field_name="out"
    )
    assert outcome.batch("It").values("out") == ["<A>", "B!"]


def test_a_template_file_fills_numbered_files(tmp_path):
    (tmp_path / "in.txt").write_bytes("é ${who}".encode("latin-1"))
    outcome = fill(
        [["A"], ["B"], ["C"]],
        input_type="file",
        input_filename=tmp_path / "in.txt",
        output_type="file",
        output_filename=tmp_path / "new.d" / "out.txt",
        output_file_encoding="ISO-8859-1",
        output_file_format="DOS",
        output_split_every=2,
        create_parent_folder=True,
        add_output_filename_to_result=True,
    )
    written = {file.name: file.read_bytes() for file in (tmp_path / "new.d").iterdir()}
    assert written == {"out_0.txt": b"\xe9 A\r\n\xe9 B\r\n", "out_1.txt": b"\xe9 C\r\n"}
    assert len(outcome.result.files) == 2


def test_appending_starts_on_a_new_line(tmp_path):
    file = tmp_path / "out"
    file.write_text("old")
    target = {"output_type": "file", "output_filename_in_field": True, "output_filename_field": "other"}
    fill([["A", file]], input_text="${who}", append_output_filename=True, **target)
    assert file.read_text() == "old\nA\n"


def test_a_file_in_utf_16_has_one_byte_order_mark(tmp_path):
    file = tmp_path / "out"
    fill([["A"], ["B"]], input_text="${who}", output_type="file", output_filename=file, output_file_encoding="UTF-16")
    assert file.read_text("utf-16") == "A\nB\n"


def test_the_template_is_never_overwritten(tmp_path):
    file = tmp_path / "in.txt"
    file.write_text("${who}")
    outcome = fill(
        [["A"]], input_type="file", input_filename=file, output_type="file", output_filename=file, succeeds=False
    )
    assert "both the input and the output" in outcome.log
    assert file.read_text() == "${who}"


def test_a_letter_that_the_encoding_lacks_is_an_error_after_the_rows_before_it(tmp_path):
    file = tmp_path / "out"
    target = {"output_type": "file", "output_filename": file, "output_file_encoding": "ISO-8859-1"}
    outcome = fill([["Köln"], ["Łódź"]], input_text="${who}", succeeds=False, **target)
    assert "Row 2: The encoding ISO-8859-1 has no 'Ł'" in outcome.result.reason
    assert file.read_bytes() == b"K\xf6ln\n"


def test_a_value_that_looks_like_a_variable_stays_text():
    outcome = fill([["${PROJECT_HOME}"], ["%%PROJECT_HOME%%"]], input_text="<${who}>", output_field_name="out")
    assert outcome.batch("It").values("out") == ["<${PROJECT_HOME}>", "<%%PROJECT_HOME%%>"]


def test_the_rows_before_a_missing_template_move_on(tmp_path):
    (tmp_path / "a").write_text("<${who}>")
    source = {"input_type": "file", "input_filename_in_field": True, "input_filename_field": "other"}
    outcome = fill([["A", tmp_path / "a"], ["B", tmp_path / "b"]], output_field_name="out", succeeds=False, **source)
    assert outcome.batch("It").values("out") == ["<A>"]
    assert str(tmp_path / "b") in outcome.result.reason
