"""The harness itself. A test that finds nothing changed means little unless a scripted call can change something."""

from tests.support.scripted_claude import call, run_scripted


def test_a_scripted_write_and_command_take_effect_where_they_are_allowed(tmp_path, home):
    script = [
        call("Write", file_path=str(tmp_path / "made.txt"), content="hello\n"),
        call("Bash", command="reviewer --version"),
    ]
    done = run_scripted(["claude", "-p", "go", "--allowedTools", "Write,Bash"], script, home=home, cwd=tmp_path)
    assert (done.returncode, done.stdout.strip()) == (0, "Done."), done.stderr
    assert (tmp_path / "made.txt").read_text() == "hello\n"
    assert done.results[1][0].startswith("reviewer, version")
