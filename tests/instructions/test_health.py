def test_health_stays_short_however_much_of_an_index_is_cut_off(kiln, run):
    kiln.stash.write("MEMORY", "".join(f"- [tone](tone.md) — {'word ' * 60}{number}\n" for number in range(600)))
    lines = run("health", as_json=False).stdout.splitlines()
    assert len(lines) < 35 and max(map(len, lines)) < 120
    assert f"and {len(run('health').data['cut_off']) - 5} more" in lines[-1]
