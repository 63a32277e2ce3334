"""A project's instruction files in the app."""


async def test_they_are_listed_apart_and_can_be_locked(project, sit):
    project.commit("Start", {"AGENTS.md": "Never fire above 1280 degrees.\n"}, tone="Keep answers short.")
    async with sit(root=project.stash.root) as person:
        assert person.sees.index("tone") < person.sees.index("instruction files") < person.sees.index("AGENTS.md")
        await person.press("end", "l")
        assert person.review.memory("AGENTS.md").seal == "intact"
    assert project.git("status", "--porcelain") == ""


async def test_a_project_without_memory_follows_its_files(project, sit):
    project.commit("Start", {"AGENTS.md": "Never fire above 1280 degrees.\n"})
    async with sit(root=project.root / ".reviewer.project") as person:
        assert "1280 degrees" in person.sees
        project.write({"AGENTS.md": "Never fire above 1300 degrees.\n"})
        await person.until(lambda: "1300 degrees" in person.sees)
    assert project.git("status", "--porcelain") == "M AGENTS.md"
