from jobs.process.rehearsal import rehearse


def test_the_rehearsal_runs_a_pipeline_and_leaves_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    result = rehearse()
    assert result.success and result.lines.output == 2 and list(result.files) == ["file:///dev/null"]
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
