"""Puts named loads on the first GPU. Reads "LOAD SECONDS" lines, and answers each with a line of JSON."""

import json
import sys
import time

import torch

dtype = torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
left, right, product = (torch.randn(8192, 8192, device="cuda", dtype=dtype) for _ in range(3))


def buffers():
    size = min(torch.cuda.mem_get_info()[0] // 4, 16 << 30)
    return [torch.randint(255, (size,), device="cuda", dtype=torch.uint8) for _ in range(2)]


def matrix():
    return lambda: torch.matmul(left, right, out=product)


def copy():
    source, target = buffers()
    return lambda: target.copy_(source)


def upload():
    source = torch.randint(255, (256 << 20,), dtype=torch.uint8).pin_memory()
    target = torch.empty_like(source, device="cuda")
    return lambda: target.copy_(source, non_blocking=True)


def run(name, seconds):
    step = {"matrix": matrix, "copy": copy, "upload": upload}[name]()
    torch.cuda.synchronize()
    steps, started = 0, time.time()
    while time.time() - started < seconds:
        for _ in range(20):
            step()
        torch.cuda.synchronize()
        steps += 20
    return {"started": started, "ended": time.time(), "steps": steps}


print(json.dumps({"uuid": f"GPU-{torch.cuda.get_device_properties(0).uuid}"}), flush=True)
for line in sys.stdin:
    load, duration = line.split()
    print(json.dumps(run(load, float(duration))), flush=True)
    torch.cuda.empty_cache()
