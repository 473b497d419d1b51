"""`python -m wick` and `install_as_torch`. Each test has a process of its own, since the alias cannot be undone."""

import signal
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def python(tmp_path):
    def run(*arguments):
        command = [sys.executable, *map(textwrap.dedent, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        return result.returncode, result.stdout, result.stderr

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, source):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(source))

    return write_file


DESCRIBE = """
import atexit, sys
print(__name__, sys.argv, sys.path, globals().get("__file__"), __spec__ and __spec__.name)
atexit.register(lambda: print(vars(sys.modules["__main__"]) is globals()))
"""


@pytest.mark.parametrize("program", [["app/__main__.py"], ["app"], ["-m", "app"], ["-c", DESCRIBE]])
def test_a_program_sees_what_plain_python_shows_it(python, write, program):
    write("app/__main__.py", DESCRIBE)
    arguments = [*program, "--help", "two words", "-m"]
    expected = python(*arguments)
    assert "two words" in expected[1]
    assert python("-m", "wick", *arguments) == expected


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("raise SystemExit(7)", 7),
        ("raise SystemExit('no good')", 1),
        ("def fail():\n    return 1 / 0\nfail()", 1),
        ("def broken(:", 1),
        ("import sys\nsys.excepthook = lambda kind, error, frames: print(frames.tb_lineno)\n1 / 0", 1),
        ("raise KeyboardInterrupt", -signal.SIGINT),
    ],
)
def test_a_script_fails_as_under_plain_python(python, write, source, status):
    write("script.py", source + "\n")
    result = python("-m", "wick", "script.py")
    assert result[0] == status
    assert result == python("script.py")


@pytest.mark.parametrize("arguments", [[], ["-m"], ["-c"], ["--nonsense"], ["absent.py"]])
def test_a_bad_command_line_is_refused(python, arguments):
    status, _, message = python("-m", "wick", *arguments)
    assert status == 2
    assert "python -m wick" in message


def test_torch_and_its_submodules_are_wicks_own(python):
    program = """
        import torch.nn.functional as F, torch.fx.node, torch.utils.data, torch._C, sys, wick
        from torch.nn.modules.conv import Conv2d
        from torch.nn.utils.weight_norm import WeightNorm
        assert torch is wick and F is wick.nn.functional and Conv2d is wick.nn.Conv2d
        assert callable(torch.nn.utils.weight_norm)
        for name in [name for name in sys.modules if name.startswith("torch.")]:
            assert sys.modules[name] is sys.modules["wick" + name[5:]], name
        assert F.__spec__.name == "wick.nn.functional"
    """
    assert python("-m", "wick", "-c", program) == (0, "", "")


def test_libraries_find_the_version_that_they_ask_for(python):
    program = """
        import importlib.metadata, importlib.util, wick
        wick.install_as_torch()
        wick.install_as_torch()
        import torch
        assert importlib.util.find_spec("torch") and importlib.util.find_spec("torch.optim")
        assert importlib.util.find_spec("torch.absent") is None
        print(importlib.metadata.version("torch"), torch.__version__, torch.__version__ > "2.9")
    """
    assert python("-c", program) == (0, "2.14.1 2.14.1 True\n", "")


def test_a_missing_module_says_that_wick_lacks_it(python):
    status, _, message = python("-m", "wick", "-c", "import torch.nn.absent")
    assert status == 1
    assert message.endswith("ModuleNotFoundError: No module named 'torch.nn.absent': Wick lacks it\n")


def test_another_torch_is_shadowed_only_on_request(python, write):
    write("torch/__init__.py", "")
    assert python("-c", "import wick, torch; print(torch.__name__)") == (0, "torch\n", "")
    assert python("-m", "wick", "-c", "import torch; print(torch.__name__)") == (0, "wick\n", "")
    status, _, message = python("-c", "import torch, wick; wick.install_as_torch()")
    assert status == 1
    assert "already imported" in message


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_processes_started_by_multiprocessing_have_the_alias(python, write, method):
    script = f"""
        import multiprocessing, torch
        def report(depth):
            print(torch.__name__, flush=True)
            if depth:
                child = multiprocessing.get_context({method!r}).Process(target=report, args=(depth - 1,))
                child.start()
                child.join()
        if __name__ == "__main__":
            report(2)
    """
    write("script.py", script)
    assert python("-m", "wick", "script.py") == (0, "wick\n" * 3, "")
