"""A chat server on loopback that costs as little as it can: `server.py LATENCY_SECONDS FAULTY_SHARE`.

It gives the score that the prompt asks for with `quality=`, in the form that each client expects.
A GET returns its counts.
"""

import asyncio
import json
import random
import re
import sys
import time

from aiohttp import web

LATENCY, FAULTY = map(float, sys.argv[1:])
FAULTS = ["429", "500", "503", "dropped", "hung", "cut off", "prose", "out of range"]
QUALITY = re.compile(rb"quality=(\d\.\d)")
TOOL = re.compile(rb'"tools":.*?"name": ?"(\w+)"', re.DOTALL)
USAGE = {"prompt_tokens": 300, "completion_tokens": 30, "total_tokens": 330}
counts = {"calls": 0, "faults": 0, "first": 0.0, "last": 0.0}
draw = random.Random(0)


async def handle(request):
    if request.method == "GET":
        return web.json_response(counts)
    body = await request.content.read()
    counts["calls"] += 1
    counts["first"] = counts["first"] or time.time()
    fault = draw.choice(FAULTS) if draw.random() < FAULTY else None
    counts["faults"] += bool(fault)
    if LATENCY or fault == "hung":
        await asyncio.sleep(3600 if fault == "hung" else LATENCY)
    counts["last"] = time.time()
    if fault == "dropped":
        request.transport.abort()
    if fault in ("429", "500", "503", "dropped"):
        headers = {"Retry-After": "0.2"} if fault == "429" else {}
        status = int(fault) if fault.isdigit() else 500
        return web.json_response({"error": {"message": "Try again."}}, status=status, headers=headers)

    score = 7 if fault == "out of range" else float(QUALITY.search(body)[1])
    reason = "The answer says where the order is and when it comes."
    tool = TOOL.search(body) if b'"tools"' in body else None
    text = json.dumps({"reason": reason, "score": score})
    if b"select_choice" in body:
        text = json.dumps({"reasons": reason, "choice": str(score)})
    elif b'"pass"' in body:
        text = json.dumps({"reason": reason, "pass": True, "score": score})
    elif b"GRADE:" in body:
        text = f"{reason}\nGRADE: {score}"
    text = {"cut off": text[:20], "prose": "I would give it full marks."}.get(fault, text)
    message = {"role": "assistant", "content": text}
    if tool:
        call = {"id": "c", "type": "function", "function": {"name": tool[1].decode(), "arguments": text}}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice = {"index": 0, "message": message, "finish_reason": "length" if fault == "cut off" else "stop"}
    reply = {"id": "c", "object": "chat.completion", "created": 1, "model": "gpt-4o-mini", "usage": USAGE}
    return web.json_response({**reply, "choices": [choice]})


async def main():
    runner = web.ServerRunner(web.Server(handle, handler_cancellation=True, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


asyncio.run(main())
