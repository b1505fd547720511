"""The grammar of HLO text, files as users save them, and what bad files are told."""

import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hlox
from hlox._importers.load import load_bytes
from hlox_dialect import limits, reference
from support import assert_same

EVERY_OP = Path(__file__).parent / "Inputs" / "every_op.hlo"
X = np.array([1, 2, 3], "f4")


def parse(text, **options):
    return load_bytes(text.encode(), "m.hlo", **options)


def run(text, *arguments):
    return reference.evaluate(parse(text)._function, arguments)


DUMP = """\
HloModule jit_f, is_scheduled=true, input_output_alias={ {}: (0, {}, may-alias) }, \
entry_computation_layout={(f32[3]{0:T(8)})->f32[3]{0}}, frontend_attributes={a="}",b={"x":1}}, \
allow_spmd_sharding_propagation_to_output={true}, replica_count=1

FileNames
1 "f\\303\\251.py"

FunctionNames
1 "<module>"

FileLocations
1 {file_name_id=1 function_name_id=1 line=6 end_line=6 column=11 end_column=20}

StackFrames
1 {file_location_id=1 parent_frame_id=1}

%fused (p: f32[3]) -> f32[3] {
  %p = f32[3]{0} parameter(0)
  ROOT %a = f32[3]{0} add(f32[3]{0} %p, /*index=1*/f32[3]{0} %p), metadata={op_name="größe \\"{"}
}, execution_thread="main"

ENTRY %main.1 (x.1: f32[3]) -> f32[3] {
  %x.1 = f32[3]{0} parameter(0), parameter_replication={false}, sharding={devices=[1]<=[1]}
  ROOT %f = f32[3]{0} fusion(%x.1), kind=kCustom, calls=%fused, control-predecessors={%x.1}, \
backend_config={"fusion_config":{kind: "__ynn_fusion"}} // doubles
}
"""


@pytest.mark.parametrize(
    "saved",
    [
        DUMP,
        DUMP.replace("\n", "\r\n"),
        "\ufeff" + DUMP,
        DUMP.replace("  ", "\t").replace(" = ", "\t=\t"),
        DUMP.rstrip(),
        "\n/* a\n comment */ // and another\n" + DUMP,
    ],
)
def test_a_dump_as_users_save_it(saved, tmp_path):
    path = tmp_path / "module_0001.jit_f.cpu_after_optimizations.txt"
    path.write_bytes(saved.encode())
    computation = hlox.load(path)
    assert computation.name == "jit_f"
    assert_same(reference.evaluate(computation._function, [X]), 2 * X)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e { p = f32[3] parameter(0) r = add(p, multiply(p, p)) }", X + X * X),
        ("e { p = f32[3] parameter(0) r = add(p, f32[3] constant({1, 1, 1})) }", X + 1),
        ("e { p = f32[3] parameter(0) ROOT add = negate(p) b = add(add, add) }", -X),
        ("module { ROOT = f32[3] parameter(0) }".replace("ROOT", "ROOT.1"), X),
        ("e.1 { c = f32[] constant(1) } e.2 { p = f32[3] parameter(0) }", X),
        ("ENTRY a { p = f32[3] parameter(0) } b { c = f32[] constant(1) }", X),
        (
            "e { p = f32[3] parameter(0) t = tuple(p, tuple(negate(p))) r = add(%t#1#0, t#0) }",
            0 * X,
        ),
        (
            "e { p = f32[3] parameter(0) z = f32[] constant(0) r = reduce(p, z), dimensions={0},"
            " to_apply={ b = f32[] parameter(1) a = f32[] parameter(0) s = add(a, b) } }",
            X.sum(),
        ),
    ],
)
def test_what_handwritten_files_leave_out(text, expected):
    assert_same(run(text, X), expected)


def test_nodes_know_their_instruction_and_the_entry_its_layouts():
    computation = hlox.load(EVERY_OP)
    lines = EVERY_OP.read_text().splitlines()
    (gather,) = (node for node in computation._function.nodes if node.op == "gather")
    assert (gather.name, gather.location.file, gather.location.column) == ("rows", str(EVERY_OP), 3)
    assert lines[gather.location.line - 1].startswith("  rows = ")
    assert computation.parameter_shapes[0].layout == (0, 1)
    assert computation._function.parameters[0].shape.layout == (1, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "r = f32[4] negate(p)",
            r"3:3: negate\(f32\[3\]\) gives f32\[3\], but is written as f32\[4\]",
        ),
        ("r = s32[3] negate(p)", r"3:3: .* but is written as s32\[3\]"),
        ("r = negate(q)", "3:14: instruction 'q' is not defined"),
        ("r = negate(f32[2] p)", r"3:14: operand 'p' is written as f32\[2\], but is f32\[3\]"),
        ("p = negate(p)", "3:3: instruction 'p' is defined twice"),
        ("r = frobnicate(p)", "3:3: unknown opcode 'frobnicate'"),
        ("r = negate(p), colour=red", "3:3: negate has no attribute 'colour'"),
        ("r = negate(p p)", r"3:16: expected .* found 'p'"),
        ("r = add(p)", "3:3: 'hlo.add' op takes 2 operands, got 1"),
        ("r = compare(p, p)", "3:3: compare needs the attribute 'direction'"),
        ("r = slice(p), slice={[0]}", "3:3: attribute 'slice' is '0', but should look like"),
        ("r = reverse(p), dimensions={x}", "3:3: attribute 'dimensions' has 'x' where"),
        ("r = reshape(p)", "3:3: reshape needs its result shape"),
        ("r = f33[3] negate(p)", "3:7: 'f33' is not an element type"),
        ("r = call(p), to_apply=e", "3:25: computation 'e' is not defined .* call itself"),
        ("r = f32[] parameter(2)", "1:9: computation 'e' has no parameter 1"),
        ("r = f32[] parameter(0)", "3:3: parameter 0 is defined twice"),
        ('r = negate(p), metadata={op_name="}', "3:36: this string has no end"),
        ("ROOT a = negate(p) ROOT b = negate(p)", "3:22: a computation can have only one ROOT"),
    ],
)
def test_errors_name_the_place_and_the_cause(line, message):
    with pytest.raises(hlox.InvalidArgument, match=f"^m.hlo:{message}"):
        parse(f"ENTRY e {{\n  p = f32[3] parameter(0)\n  {line}\n}}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("f32[3] all-reduce(p), replica_groups=[1,2]<=[2], to_apply=e", "all-reduce"),
        ("f32[3] collective-permute(p), source_target_pairs={{0,1}}", "collective-permute"),
        ("(f32[3], token[]) infeed(p)", "infeed"),
        (
            'f32[3] custom-call(p), custom_call_target="mine", called_computations={}',
            "custom-call to 'mine'",
        ),
    ],
)
def test_unsupported_ops_are_named_with_their_line(line, message):
    with pytest.raises(hlox.Unimplemented, match=f"^m.hlo:3:1: {message} is not supported"):
        parse(f"ENTRY e {{\np = f32[3] parameter(0)\nr = {line}\n}}")


def test_bad_files(tmp_path):
    with pytest.raises(hlox.InvalidArgument, match=r"cannot read .*No such file"):
        hlox.load(tmp_path / "missing.hlo")
    with pytest.raises(hlox.InvalidArgument, match="1:1: expected a computation, found the end"):
        parse("")
    with pytest.raises(hlox.InvalidArgument, match="2:3: the file is neither UTF-8"):
        load_bytes(b"e {\n  \xe9", "m.hlo")
    with pytest.raises(hlox.InvalidArgument, match=r"entry_computation_layout is \(f32\[4\]\)"):
        parse(DUMP.replace("(f32[3]{0:T(8)})", "(f32[4])"))


def nested_calls(depth):
    calls = (f"f{i + 1} {{ r = call(), to_apply=f{i} }}" for i in range(depth))
    return "f0 { c = f32[] constant(1) }" + "\n".join(calls)


@pytest.mark.parametrize(
    "text",
    [
        "e { p = " + "(" * 5000 + "f32[]" + ")" * 5000 + " parameter(0) }",
        "e { p = f32[] parameter(0) r = " + "negate(" * 5000 + "p" + ")" * 5000 + " }",
        "e { r = " + "call(), to_apply={ r = " * 5000,
        "e { p = f32[" + "1," * limits.MAX_RANK + "1] parameter(0) }",
        "e { p = f32[4294967296,4294967296] parameter(0) }",
        "e { c = f32[1000000,1000000,100] constant({...}) }",
        nested_calls(limits.MAX_COMPUTATION_NESTING + 1),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(hlox.ResourceExhausted, match=r"^m\.hlo:\d+:\d+: "):
        parse(text, fill_elided=True)


def test_a_long_chain_on_one_line():
    chain = " ".join(f"v{i + 1} = f32[3] negate(v{i})" for i in range(20_000))
    assert len(parse(f"e {{ v0 = f32[3] parameter(0) {chain} }}")._function.nodes) == 20_001


def test_our_own_mlir_is_told_by_its_content():
    computation = hlox.load(EVERY_OP)
    again = parse("// not stablehlo.add\n" + str(computation))
    assert [x.op for x in again._function.nodes] == [x.op for x in computation._function.nodes]


def test_hlo_text_needs_neither_mlir_nor_jax():
    script = (
        f"import sys, hlox; hlox.load({str(EVERY_OP)!r});"
        "print({'mlir', 'jax', 'jaxlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def mutant(text, rng):
    """The text with a few of its tokens dropped, repeated or replaced."""
    tokens = re.findall(r"[a-z][\w\-]*|\d+|\s+|.", text)
    odd = [
        "-1",
        "0",
        "1",
        "7",
        "9" * 19,
        "9" * 5000,
        "()",
        "token[]",
        "f32[]",
        "<=",
        '"',
        "/*",
        "é",
    ]
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(tokens))
        alike = [x for x in tokens if x[0:1].isalpha() == tokens[at][0:1].isalpha()]
        tokens[at] = rng.choice(["", tokens[at] * 2, rng.choice(odd), *rng.choices(alike, k=3)])
    return "".join(tokens)


def test_mutations_give_a_result_or_an_error():
    rng, refused = random.Random(7), 0
    seeds = [DUMP, *(path.read_text() for path in sorted(EVERY_OP.parent.glob("*.hlo")))]
    for _ in range(600):
        try:
            parse(mutant(rng.choice(seeds), rng))
        except hlox.Error as error:
            assert error.location, error
            refused += 1
    assert 300 < refused < 600


@pytest.mark.parametrize("line_end", ["\r", "\r\n", "\n"])
def test_a_comment_ends_with_its_line(line_end):
    lines = ["other { ROOT c = s32[] constant(1) }", "// The entry.", "ENTRY e {", "// Two."]
    lines += ["ROOT c = s32[] constant(2)", "}"]
    assert run(line_end.join(lines)) == 2
    with pytest.raises(hlox.InvalidArgument, match=r"^m\.hlo:5:1: unknown opcode"):
        parse(line_end.join(lines).replace("constant(2)", "two()"))


def test_comments_inside_braces():
    text = """HloModule m, frontend_attributes={url="http://x" /* } */}
    ENTRY e (x: f32[3] /* ) */) -> f32[2,2] {
      x = f32[3] parameter(0), metadata={op_name="/* a */" // isn't "closed }
      }
      s = f32[2] slice(x), slice={ /* [0:2] */ [1:3] }
      ROOT b = f32[2,2] broadcast(s), dimensions={ // {0}
        /*columns=*/1 }
    }"""
    assert run(text, X).tolist() == [[2, 3], [2, 3]]


@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("value", [np.float32(3), np.complex64(3j)])
def test_a_parameter_nested_as_deep_as_the_limit(value, has_header):
    depth, leaf = limits.MAX_TUPLE_DEPTH, hlox.Shape.array(value.dtype)
    shape = f"{'(' * depth}{leaf}{')' * depth}"
    header = f"HloModule m, entry_computation_layout={{({shape})->{leaf}}}" * has_header
    text = f"{header} e {{ p = {shape} parameter(0) r = negate(p{'#0' * depth}) }}"
    argument = value
    for _ in range(depth):
        argument = (argument,)
    assert hlox.compile(parse(text))(argument) == -value
    with pytest.raises(hlox.ResourceExhausted, match="nest deeper"):
        parse(text.replace(shape, f"({shape})"))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("model.PT2", b"PK\x03\x04\x00\xff"),
        ("<stdin>", b"PK\x03\x04" + b"\xff" * 26 + b"model/data/weights"),
    ],
)
def test_a_pytorch_archive_names_the_package_that_it_needs(name, data, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(hlox.Unimplemented, match=r"a PyTorch archive needs .*pip install torch"):
        load_bytes(data, name)
    assert load_bytes(b"e { c = s32[] constant(1) }", name).name == "e"
