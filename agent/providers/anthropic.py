"""Anthropic's Messages format."""

import json
from collections import defaultdict
from dataclasses import replace

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest
from agent.providers.base import Json, Reply, Request
from agent.providers.exchange import Exchange, PartialCall, parts_of, pictures_of, words_of

VERSION = "2023-06-01"  # the one that gateways know too
MAX_OUTPUT_TOKENS = 32_000  # The format demands a limit.
CACHE = {"cache_control": {"type": "ephemeral"}}

_THOUGHTS = ("thinking", "redacted_thinking")


class AnthropicExchange(Exchange):
    path = "/messages"
    models_path = "/models?limit=1000"
    binds_reasoning = True

    def __init__(self, request: Request, config: ProviderConfig) -> None:
        super().__init__(request, config)
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)  # by block and field

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"anthropic-version": VERSION} | ({"x-api-key": key} if key else {})

    def body(self) -> Json:
        request = self.request
        # The marker at the top follows the newest message. The system prompt's serves the next chat too.
        body: Json = {"model": request.model, "stream": True, "max_tokens": MAX_OUTPUT_TOKENS, **CACHE}
        if request.effort:
            effort = "low" if request.effort in ("none", "minimal") else request.effort
            body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
        if request.tools:
            body["tools"] = self._tools("input_schema")
        if request.system.strip():
            body["system"] = [{"type": "text", "text": request.system, **CACHE}]
        body["messages"] = [
            {
                "role": "assistant" if turn[0].role == "assistant" else "user",
                "content": [block for message in turn for block in _blocks_of(message)],
            }
            for turn in self._turns()
        ]
        return body

    def _take(self, event: Json) -> str:
        match event.get("type"):
            case "message_start":
                self._usage = event["message"].get("usage") or {}
            case "content_block_start":
                block = self._blocks[event["index"]] = event["content_block"]
                if block["type"] == "tool_use":
                    self._calls.append(PartialCall(block["id"], block["name"], index=event["index"]))
                return str(block.get("text") or "")
            case "content_block_delta":
                for name in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                    self._pieces[event["index"], name].append(piece := event["delta"][name])
                    self.size += len(piece)
                return str(event["delta"].get("text") or "")
            case "message_delta":
                self._usage |= {name: count for name, count in (event.get("usage") or {}).items() if count}
                reason = event["delta"].get("stop_reason")
                self._cut = reason in ("max_tokens", "model_context_window_exceeded")
                self._declined = reason if reason == "refusal" else ""
            case "message_stop":
                self.finished = True
        return ""

    def reply(self) -> Reply:
        for (index, name), pieces in self._pieces.items():
            self._blocks[index][name] = (self._blocks[index].get(name) or "") + "".join(pieces)
        for call in self._calls:
            block = self._blocks[call.index or 0]
            call.arguments = [block.get("partial_json") or json.dumps(block.get("input") or None)]
        return super().reply()

    def _replay(self) -> Json:
        kept: list[Json | None] = []
        for block in self._blocks.values():
            if block["type"] == "tool_use":
                kept.append(None)
            elif block["type"] == "text" and block["text"].strip():
                kept.append({"type": "text", "text": block["text"]})
            elif block["type"] in _THOUGHTS and (block.get("signature") or block.get("data")):
                kept.append(block)
        while kept and kept[-1] and kept[-1]["type"] in _THOUGHTS:  # A message must not end with one.
            kept.pop()
        return {"blocks": kept} if any(block and block["type"] in _THOUGHTS for block in kept) else {}

    def _counted(self, reply: Reply) -> Reply:
        names = ("input", "cache_read_input", "cache_creation_input", "output")
        fresh, cached, written, output = (self._usage.get(f"{name}_tokens") or 0 for name in names)
        return replace(
            reply,
            input_tokens=fresh + cached + written,
            output_tokens=output,
            cached_tokens=cached,
            cache_write_tokens=written,
        )


def _blocks_of(message: Message) -> list[Json]:
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.answers, "content": message.text}]
    if message.role == "assistant":
        return parts_of(message, "blocks", {"type": "text", "text": message.text}, _tool_use)
    pictures = [
        {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}
        for kind, data in pictures_of(message)
    ]
    return [{"type": "text", "text": words_of(message)}, *pictures]


def _tool_use(call: ToolRequest) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}}


FORMAT = AnthropicExchange
