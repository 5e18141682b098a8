from tests.engine.support import grid, pipeline, run, save, save_metadata, transform

COLUMNS = ["sourcePipelineName", "sourceTransformName", "rowNr", "fieldName", "fieldType", "fieldFormat", "value"]


def probe(home, *steps, **settings):
    rows = grid("Rows", ["a", "n:Integer:000"], [["x", "1"], [None, "2"]])
    source = {"sourcePipelineFilename": save(home, "main.hpl", pipeline(rows)), "sourceTransformName": "Rows"}
    file = save(home, "probe.hpl", pipeline(transform("Probe", "PipelineDataProbe"), *steps))
    save_metadata(home, "pipeline-probe", "watch", pipelineFilename=file, dataProbeLocations=[source], **settings)
    return home / "main.hpl"


def writer(home):
    file = {"name": home / "seen", "extention": "csv"}
    return transform(
        "Out", "TextFileOutput", file=file, separator=";", fields={"field": [{"name": n} for n in COLUMNS]}
    )


def test_a_probe_gets_each_value_before_the_run_ends(tmp_path):
    run(probe(tmp_path, writer(tmp_path), enabled=True))
    assert (tmp_path / "seen.csv").read_text().splitlines() == [
        "main;Rows;1;a;String;;x",
        "main;Rows;1;n;Integer;000;001",
        "main;Rows;2;a;String;;",
        "main;Rows;2;n;Integer;000;002",
    ]


def test_a_probe_that_is_off_or_meant_for_another_pipeline_does_not_run(tmp_path):
    run(probe(tmp_path, writer(tmp_path), enabled=False))
    run(probe(tmp_path, writer(tmp_path), enabled=True).rename(tmp_path / "other.hpl"))
    assert not (tmp_path / "seen.csv").exists()


def test_a_probe_that_fails_is_only_logged(tmp_path):
    fail = transform("Fail", "Abort", abort_option="ABORT_WITH_ERROR", message="Broken")
    assert "The pipeline probe 'watch' failed. Transform 'Fail': Broken" in run(probe(tmp_path, fail)).log


def test_a_probe_that_cannot_start_fails_the_run(tmp_path):
    outcome = run(probe(tmp_path, transform("Broken", "Sequence")), succeeds=False)
    assert "The pipeline probe 'watch' cannot start. Transform 'Broken'" in outcome.result.reason
