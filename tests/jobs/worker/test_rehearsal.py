from jobs.process.rehearsal import rehearse


def test_the_rehearsal_runs_a_pipeline_and_leaves_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    result = rehearse()
    assert result.success and [len(rows) for rows in result.rows] == [1]
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
