"""What a template joins to a macro's output, or to a captured block, is YAML. A value is refused."""

import pytest

from podfit import PodfitError
from podfit.sources.templates.engine import Templates
from support.tools import podfit

BLOCKS = """\
{% macro head() %}to-{% endmacro %}
{% macro entry(key) %}{{ key }}: 1{% endmacro %}
{% set nothing %}{% endset %}
{% set gap %}to-GAP{% endset %}
{% set percent %}to-%s{% endset %}
{% set braces %}to-{}{% endset %}
"""
TEXTS = ["a&b <c> 'd' \"e\"", "http://a/?b=1&c=2", "1.10", "yes", "[a]", "word"]


@pytest.fixture
def render(write):
    def rendered(template, **context):
        file = write("bundle/main.yaml.j2", f"{BLOCKS}{template}\n")
        [document] = Templates(str(file.parent)).documents(file.name, context)
        return document.value

    return rendered


@pytest.mark.parametrize(
    "expression",
    [
        "head() ~ text",
        "head() + text",
        "[head(), text] | join",
        "[head(), nothing] | join(text)",
        "[{'a': head()}, {'a': text}] | join(attribute='a')",
        "nothing.join([head(), text])",
        "gap | replace('GAP', text)",
        "gap.replace('GAP', text)",
        "text | replace('', head(), 1)",
        "percent % text",
        "percent | format(text)",
        "braces.format(text)",
    ],
)
def test_a_value_is_refused_and_a_literal_is_not_escaped(render, expression):
    for text in TEXTS:
        with pytest.raises(PodfitError, match=r"main.yaml.j2:7:1: a value is joined"):
            render(f"key: {{{{ {expression} }}}}", text=text)
        with_literal = expression.replace("text", repr(text))
        assert render(f"key: {{{{ {with_literal} }}}}") == {"key": f"to-{text}"}


@pytest.mark.parametrize(
    "template",
    [
        r"{{ entry('a') ~ ('\nb: ' ~ text) }}",
        r"{{ '\nb: ' + text + '\n' + entry('a') }}",
        r"{{ [entry('a'), 'b: %s' % text] | join('\n') }}",
        r"{{ entry('a') ~ '\n' ~ ({'b': text} | yaml) }}",
        "a: {{ head() ~ [text] }}",
        "a: {{ head() ~ 'web' ~ text }}",
        "a: {% filter replace('GAP', text) %}GAP{% endfilter %}",
    ],
)
def test_a_value_inside_a_larger_operand_is_refused(render, template):
    with pytest.raises(PodfitError, match="a value is joined"):
        render(template, text="web")


@pytest.mark.parametrize("text", [*TEXTS, "", "a # b\nc: d"])
def test_both_ways_that_the_hint_gives_keep_the_text(render, text):
    assert render("a: {{ (head() | text) ~ text }}", text=text) == {"a": f"to-{text}"}
    in_macro = "{% macro b() %}b: {{ text }}{% endmacro %}{{ entry('a') ~ '\\n' ~ b() }}"
    assert render(in_macro, text=text) == {"a": 1, "b": text}


def test_the_error_names_the_template_and_not_the_text(write):
    write("own/bundle.yaml", "description: Own\nnamespace: own\nroles: {agent: {version: 1.0.0}}\n")
    write("own/values.schema.json", '{"properties": {"motd": {"type": "string"}}}')
    config_map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own}\ndata:\n"
    write("own/agent/motd.yaml.j2", BLOCKS + config_map + "  a: {{ head() ~ values.motd }}\n")
    profile = write("site.yaml", {"bundles": {"own": {"path": "own", "values": {"motd": "b #c"}}}})
    stderr = podfit("generate", profile, code=2).stderr
    assert "motd.yaml.j2:11:1: a value is joined" in stderr and "b #c" not in stderr
    assert "(BLOCK | text) ~ VALUE" in stderr


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (r"{{ [entry('a'), entry('b')] | join('\n') }}", {"a": 1, "b": 1}),
        (r"{{ entry('a') ~ '\nb: \"x\"' }}", {"a": 1, "b": "x"}),
        (r"{{ entry('a') ~ '\nb: ' ~ 2 }}", {"a": 1, "b": 2}),
        ("a: {{ head() ~ ('b' if not name) }}", {"a": "to-"}),
        ("a: {{ (head() ~ 'web') | upper }}", {"a": "TO-WEB"}),
        ("a: {{ '<' ~ name ~ ': #' }}", {"a": "<web: #"}),
        ("a: {{ {} | put(['b'] + ['c'], 1) }}", {"a": {"b": {"c": 1}}}),
        ("a: {{ '<b>: #' }}", {"a": "<b>: #"}),
        ("a: {{ [1 + 2, 7 % 4, [1] + [2], '%s&' % name] }}", {"a": [3, 3, [1, 2], "web&"]}),
    ],
)
def test_blocks_literals_and_numbers_join_as_they_are(render, template, expected):
    assert render(template, name="web") == expected


@pytest.mark.parametrize("expression", ["head() ~ absent", "head() + absent", "percent % absent"])
def test_an_undefined_name_is_still_an_error(render, expression):
    with pytest.raises(PodfitError, match="'absent' is undefined"):
        render(f"key: {{{{ {expression} }}}}")
