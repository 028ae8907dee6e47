import asyncio
import base64
import json
import os
import re
import struct
import subprocess
import sys

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from jupyter_client.manager import start_new_kernel
from jupyter_server.serverapp import ServerApp
from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.websocket import websocket_connect


@pytest.fixture
def installed(tmp_path, monkeypatch):
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    subprocess.run([sys.executable, "-m", "rlite", "--install-kernel"], check=True, env=os.environ)


@pytest.fixture
def kernel(installed, tmp_path):
    manager, client = start_new_kernel(kernel_name="rlite", cwd=str(tmp_path))
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def outputs(client, code):
    messages = []
    client.execute_interactive(code, output_hook=messages.append, timeout=60)
    return [m["content"] for m in messages if m["msg_type"] in ("stream", "display_data", "error")]


def test_the_kernel_shows_text_tables_plots_and_errors(kernel):
    text, table, plot = outputs(kernel, "1 + 1; data.frame(a = '<b>'); plot(1); lines(1:2)")
    assert text == {"name": "stdout", "text": "[1] 2\n"}
    assert "&lt;b&gt;</td>" in table["data"]["text/html"]
    assert plot["data"]["image/png"].startswith("iVBOR")
    assert outputs(kernel, "stop('no')")[0]["traceback"] == ["Error: no"]
    assert "150 rows" in outputs(kernel, "iris")[0]["data"]["text/html"]
    assert kernel.complete("set.se", reply=True)["content"]["matches"] == ["set.seed"]
    assert (
        "tabulate(bin" in kernel.inspect("tabulate(", reply=True)["content"]["data"]["text/plain"]
    )


@pytest.mark.parametrize("step", ["print(i)", "{print(i); message(i); flush.console()}"])
def test_a_loop_sends_its_lines_in_few_messages(kernel, step):
    *texts, plot = outputs(kernel, f"for (i in 1:10000) {step}; plot(1)")
    printed = "".join(each["text"] for each in texts if each["name"] == "stdout")
    assert printed == "".join(f"[1] {i}\n" for i in range(1, 10001))
    assert len(texts) < 1000
    assert "image/png" in plot["data"]


async def through_a_server(code, folder):
    server = ServerApp(ip="127.0.0.1", root_dir=str(folder), allow_root=True)
    server.init_signal = lambda: None
    server.initialize([], find_extensions=False, new_httpserver=False)
    (listener,) = bind_sockets(0, "127.0.0.1")
    (web := HTTPServer(server.web_app)).add_socket(listener)
    address = f"127.0.0.1:{listener.getsockname()[1]}/api/kernels"
    token = f"?token={server.identity_provider.token}"
    try:
        started = await AsyncHTTPClient().fetch(
            f"http://{address}{token}", method="POST", body='{"name": "rlite"}'
        )
        name = json.loads(started.body)["id"]
        socket = await websocket_connect(f"ws://{address}/{name}/channels{token}")
        header = {"msg_id": "cell", "msg_type": "execute_request", "version": "5.3"}
        request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell"}
        await socket.write_message(
            json.dumps(request | {"content": {"code": code, "silent": False}})
        )
        contents = []
        while not contents or contents[-1].get("execution_state") != "idle":
            message = json.loads(await asyncio.wait_for(socket.read_message(), 60))
            if message["channel"] == "iopub" and message["parent_header"].get("msg_id") == "cell":
                contents.append(message["content"])
        socket.close()
        return contents
    finally:
        await server.kernel_manager.shutdown_all(now=True)
        web.stop()


def test_a_server_passes_on_all_of_a_long_output(installed, tmp_path):
    contents = asyncio.run(through_a_server("for (i in 1:10000) print(i); plot(1)", tmp_path))
    printed = "".join(each.get("text", "") for each in contents)
    assert printed == "".join(f"[1] {i}\n" for i in range(1, 10001))
    assert "image/png" in contents[-2]["data"]


def test_the_magic_passes_variables_both_ways(tmp_path):
    shell = InteractiveShell.instance(ipython_dir=str(tmp_path))
    shell.user_ns["frame"] = pd.DataFrame({"x": [1.0, 2.0]})
    shell.run_line_magic("load_ext", "rlite")
    with capture_output() as shown:
        shell.run_cell("%%R -i frame -o total\ntotal <- sum(frame$x)\ntotal\nframe\nplot(frame$x)")
    assert shell.user_ns["total"] == 3
    assert shown.stdout == "[1] 3\n"
    assert [next(iter(each.data)) for each in shown.outputs] == ["text/html", "image/png"]
    assert shell.run_cell("%R total * 2").result == 6
    InteractiveShell.clear_instance()


def png_size(image):
    content = base64.b64decode(image) if isinstance(image, str) else image
    return struct.unpack(">II", content[16:24])


def test_the_kernel_asks_and_sizes_plots(kernel):
    answers, prompts, messages = iter(["Ada", "2", "x * 2", "c"]), [], []

    def answer(request):
        prompts.append(request["content"]["prompt"])
        kernel.input(next(answers))

    code = "readline('Name: '); menu(c('a', 'b')); (function(x) browser())(21)"
    kernel.execute_interactive(
        code, allow_stdin=True, stdin_hook=answer, output_hook=messages.append, timeout=60
    )
    printed = "".join(m["content"]["text"] for m in messages if m["msg_type"] == "stream")
    assert prompts == ["Name: ", "Selection: ", "Browse[1]> ", "Browse[1]> "]
    assert re.findall(r"\[1\] (.*)", printed) == ['"Ada"', "2", "42"]
    code = "plot(1); options(repr.plot.width = 4, repr.plot.height = 3); plot(2)"
    sizes = [png_size(each["data"]["image/png"]) for each in outputs(kernel, code)]
    assert sizes == [(630, 630), (360, 270)]


def test_the_magic_sizes_one_cell():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "rlite")
    with capture_output() as captured:
        shell.run_cell_magic("R", "-w 400 -h 300", "plot(1)")
        shell.run_cell_magic("R", "", "plot(1)")
    sizes = [png_size(each.data["image/png"]) for each in captured.outputs]
    assert sizes == [(400, 300), (630, 630)]


def test_a_cell_of_r_asks_through_ipython(monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda prompt: prompt.upper())
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "rlite")
    shell.run_cell_magic("R", "-o answer", "answer <- readline('who')")
    assert shell.user_ns["answer"] == "WHO"
