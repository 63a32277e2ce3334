async def test_the_tab_shows_the_cut_and_leads_to_its_fix(sit, project):
    rules = "".join(f"- Oven {number} stands in street {number * 3}.\n" for number in range(40))
    files = {"AGENTS.md": f"# Bakery\n\n{rules}", ".codex/config.toml": "project_doc_max_bytes = 900\n"}
    project.commit("Start", files, MEMORY="- [Rye](rye.md) — a loaf", rye="It proves overnight.")
    async with sit(size=(80, 24), root=project.stash.root) as person:
        person.review.scan()
        await person.press("6")
        assert "Codex start" in person.sees and "██████████ cut at 32" in person.sees and "rye.md" not in person.sees
        await person.press("j", "j", "j", "enter")
        assert "rye.md" in person.sees
        await person.press("G")
        assert "the agent is not given lines 32 to 42" in person.sees
        await person.press("z")
        assert person.main.tab == "reader" and "Oven 29" in person.sees
        await person.press("escape", "p")
        assert person.main.tab == "proposals" and "over its limit" in person.reads
        person.review.accept(person.review.proposals()[0], force=True)
        await person.press("6")
        await person.until(lambda: "cut at" not in person.sees)
        assert "AGENTS-continued.md" in person.sees
