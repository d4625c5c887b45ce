"""What `diff --git` takes for the old side. Each command runs with the cache and without."""

import shutil

import pytest

from support.manifests import workload
from support.tools import podfit, run, tool

PROFILE = "bundles: {app: {manifests: ../app.yaml, namespace: shop}}\n"


@pytest.fixture
def commit(write, tmp_path):
    write("app.yaml", workload())
    write("p/a.yaml", PROFILE)
    write("p/b.yaml", PROFILE)
    run(tool("git"), "init", cwd=tmp_path)

    def commit():
        run(tool("git"), "add", ".", cwd=tmp_path)
        author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        run(tool("git"), *author, "commit", "-m", "fleet", cwd=tmp_path)

    return commit


@pytest.fixture
def diff(tmp_path):
    def diff(*paths, code=1):
        done, plain = (
            podfit("diff", "--git", "HEAD", *paths, *flags, cwd=tmp_path, code=code)
            for flags in ((), ("--no-cache",))
        )
        assert (done.stdout, done.stderr) == (plain.stdout, plain.stderr)
        return done.stdout + done.stderr

    return diff


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def test_a_link_to_a_profile_leads_where_the_commit_has_it(write, tmp_path, commit, diff):
    write("p/_next.yaml", PROFILE + "env: {A: b}")
    point(tmp_path / "p/c.yaml", "a.yaml")
    commit()
    assert diff("p/c.yaml", "p/b.yaml", code=0) == ""
    point(tmp_path / "p/c.yaml", "_next.yaml")
    assert diff("p/c.yaml").startswith("1 cluster (c): restart (1 workload)")


@pytest.mark.parametrize(("old", "new"), [("p", "next"), ("out-p", "out-next")])
def test_a_link_to_a_folder_leads_where_the_commit_has_it(write, tmp_path, commit, diff, old, new):
    write("next/a.yaml", PROFILE + "env: {A: b}")
    write("next/b.yaml", PROFILE)
    for fleet in ("p", "next"):
        podfit("generate", fleet, "--out", f"out-{fleet}", cwd=tmp_path)
    point(tmp_path / "current", old)
    commit()
    point(tmp_path / "current", new)
    assert diff("current").startswith("1 cluster (a): restart (1 workload)")


def test_a_link_to_the_repository_is_followed(write, tmp_path, tmp_path_factory, commit, diff):
    commit()
    link = tmp_path_factory.mktemp("elsewhere") / "repository"
    point(link, tmp_path)
    write("p/a.yaml", PROFILE + "env: {A: b}")
    assert diff(link / "p").startswith("1 cluster (a): restart (1 workload)")


@pytest.mark.parametrize("is_link", [False, True])
def test_a_change_behind_an_absolute_path_is_not_missed(write, tmp_path, commit, diff, is_link):
    own = write("own.yaml", workload())
    point(tmp_path / "link.yaml", own)
    write("p/a.yaml", PROFILE.replace("../app.yaml", "../link.yaml" if is_link else str(own)))
    commit()
    assert diff("p", code=0) == ""
    # The change that makes the path relative can itself be reviewed.
    write("p/a.yaml", PROFILE.replace("app.yaml", "own.yaml"))
    assert diff("p", code=0) == ""
    write("own.yaml", workload({"image": "nginx:2"}))
    refusal = diff("p", code=2)
    assert f"{own}: this has changed" in refusal and "this is for HEAD:p/a.yaml" in refusal


def test_a_parent_behind_an_absolute_path_counts_for_each_profile(write, commit, diff):
    parent = write("p/_base.yaml", PROFILE)
    for name in "ab":
        write(f"p/{name}.yaml", f"extends: {parent}")
    write("p/c.yaml", PROFILE)
    commit()
    write("p/_base.yaml", PROFILE + "env: {A: b}")
    assert "this is for HEAD:p/a.yaml, HEAD:p/b.yaml\n" in diff("p", code=2)


def test_a_folder_that_is_gone_has_only_an_old_side(tmp_path, commit, diff):
    commit()
    shutil.rmtree(tmp_path / "p")
    assert diff("p").startswith("2 clusters (a, b): delete")
    assert "q/r: there is no such file or folder, here or in HEAD" in diff("q/r", code=2)


def test_a_bad_commit_is_named_as_the_fault(write, commit, diff):
    write("p/a.yaml", PROFILE + "proxi: {}")
    commit()
    write("p/a.yaml", PROFILE)
    refusal = diff("p", code=2)
    assert "HEAD:p/a.yaml:2:1: unknown key" in refusal and "the old side, HEAD, cannot" in refusal
