import json

from lxml import etree

from engine.engines.remote.export import Export
from hopcontrol.command import main
from tests.engine.support import START, action, pipeline, prepare, save, save_metadata, transform, workflow

JAVA = pipeline(transform("Mine", "UserDefinedJavaClass"))


def exported(file, source="", target=""):
    execution = prepare(workflow(START), home=file.parent).execution
    export = Export(execution.context, execution.variables, source, target)
    export.add(execution.context.load(execution.context.project.locate(str(file))))
    return {name: etree.fromstring(content) for name, content in export.entries.items()}


def test_called_files_come_along_once_each_under_names_of_their_own(tmp_path):
    (tmp_path / "sub").mkdir()
    again = transform("Again", "WorkflowExecutor", filename="${Internal.Entry.Current.Folder}/../main.hwf")
    files = [save(tmp_path, "a-b.hpl", JAVA), save(tmp_path, "sub/a.b.hpl", pipeline(again)), "${LATER}/c.hpl"]
    calls = [action(f"Call {n}", "PIPELINE", filename=file) for n, file in enumerate([*files, files[0]])]
    save(tmp_path, "main.hwf", workflow(START, *calls, action("There?", "FILE_EXISTS", filename=files[0])))

    entries = exported(tmp_path / "main.hwf")

    inside = "${Internal.Entry.Current.Folder}/"
    assert set(entries) == {"main.hwf", "a_b.hpl", "a_b_2.hpl"}
    assert entries["main.hwf"].xpath("//filename/text()") == [
        f"{inside}a_b.hpl",
        f"{inside}a_b_2.hpl",
        files[2],
        f"{inside}a_b.hpl",
        files[0],
    ]
    assert [entries["a_b_2.hpl"].findtext(path) for path in ("info/name", ".//filename")] == [
        "a.b",
        f"{inside}main.hwf",
    ]


def test_data_files_are_looked_for_where_they_were_or_under_the_target_folder(tmp_path):
    names = [
        "${PROJECT_HOME}/data/${DAY}.csv",
        "${Internal.Entry.Current.Folder}/data/a.csv",
        "${PROJECT_HOME}/database.csv",
    ]
    save(tmp_path, "read.hpl", pipeline(transform("In", "SomePlugin", file={"name": names})))

    def paths(*folders):
        return exported(tmp_path / "read.hpl", *folders)["read.hpl"].xpath("//file/name/text()")

    assert paths() == [names[0], f"file://{tmp_path}/data/a.csv", names[2]]
    assert paths("${PROJECT_HOME}/data", "/srv/in/") == ["/srv/in/${DAY}.csv", "/srv/in/a.csv", names[2]]


def test_check_passes_over_a_remote_call_and_reports_one_under_beam(tmp_path, capsys):
    java = save(tmp_path, "java.hpl", JAVA)
    for engine in ("Remote", "BeamDirectPipelineEngine"):
        save_metadata(tmp_path, "pipeline-run-configuration", engine, engineRunConfiguration={engine: {}})
        save(
            tmp_path,
            f"{engine}.hwf",
            workflow(START, action("Call", "PIPELINE", filename=java, run_configuration=engine)),
        )
    main(["check", str(tmp_path), "--json"])
    problems = {file["path"]: file["problems"] for file in json.loads(capsys.readouterr().out)["files"]}
    assert problems["Remote.hwf"] == []
    assert "through a Remote run configuration" in problems["BeamDirectPipelineEngine.hwf"][0]
