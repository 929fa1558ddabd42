"""OpenAI's Chat Completions format, which most other servers speak too, each in its own way."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest
from agent.providers.base import UNSIGNED, Json, Reply, Request
from agent.providers.exchange import Exchange, PartialCall, arguments_of, pictures_of, words_of

_REPLAYED = ("reasoning_content", "reasoning_details")


class _ThinkTags:
    """Holds back the <think>…</think> with which some local models open an answer."""

    def __init__(self) -> None:
        self.held = ""  # an opening that may yet turn out to be the tag
        self._tail: str | None = None  # inside the tags: enough to spot the closing one
        self._past = False

    def visible(self, text: str) -> str:
        if self._past:
            return text
        if self._tail is None:
            text, self.held = self.held + text, ""
            if "<think>".startswith(text.lstrip()) and text.lstrip() != "<think>":
                self.held = text[-100:]
                return ""
            if not text.lstrip().startswith("<think>"):
                self._past = True
                return text
        thought, closed, text = ((self._tail or "") + text).partition("</think>")
        self._tail, self._past = thought[-8:], bool(closed)
        return text.lstrip()


class ChatExchange(Exchange):
    path = "/chat/completions"

    def __init__(self, request: Request, config: ProviderConfig) -> None:
        super().__init__(request, config)
        self._names = {
            request.author.partition("/")[0],
            *(urlsplit(config.base_url).hostname or "").split("."),
        }
        self._reasoning: list[str] = []
        self._details: dict[tuple[object, object], Json] = {}
        self._tags = _ThinkTags()

    def _at(self, vendor: str) -> bool:
        return vendor in self._names

    def body(self) -> Json:
        request = self.request
        body: Json = {"model": request.model, "stream": self.config.stream}
        if self.config.stream and not self._at("mistral"):
            body["stream_options"] = {"include_usage": True}
        if request.effort == "none" and self._at("deepseek"):
            body["thinking"] = {"type": "disabled"}
        elif request.effort:
            body["reasoning_effort"] = request.effort
        if request.cache_key and self._at("openai"):
            body["prompt_cache_key"] = request.cache_key
        if "claude" in request.model and self._at("openrouter"):
            body["cache_control"] = {"type": "ephemeral"}
        if request.tools:  # Servers refuse an empty list.
            body["tools"] = [{"type": "function", "function": tool} for tool in self._tools("parameters")]
        return body | {"messages": [{"role": "system", "content": request.system}, *self._messages()]}

    def _messages(self) -> Iterator[Json]:
        before = ""
        for turn in self._turns():
            if (before, turn[0].role) == ("tool", "user") and self._at("mistral"):  # It refuses that order.
                yield {"role": "assistant", "content": "I have the results."}
            yield from map(self._wire, turn)
            before = turn[0].role

    def _wire(self, message: Message) -> Json:
        if message.role == "user":
            parts: list[Json] = [{"type": "text", "text": words_of(message)}]
            for kind, data in pictures_of(message):
                parts.append({"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}})
            return {"role": "user", "content": parts if message.images else words_of(message)}
        if message.role == "tool":
            return {"role": "tool", "tool_call_id": self._id(message.answers), "content": message.text}
        wire: Json = {"role": "assistant", "content": message.text if message.text.strip() else None}
        if self._at("deepseek"):
            wire["reasoning_content"] = ""  # It wants the field even where there was none.
        if not self._at("groq"):
            wire |= {key: message.replay[key] for key in _REPLAYED if key in message.replay}
        if message.requests:
            wire["tool_calls"] = [self._call(call) for call in message.requests]
            if self._at("generativelanguage"):
                wire["tool_calls"][0].setdefault("extra_content", {"google": {"thought_signature": UNSIGNED}})
        return wire

    def _call(self, call: ToolRequest) -> Json:
        function = {"name": call.name, "arguments": arguments_of(call)}
        extra = {key: value for key, value in call.replay.items() if key == "extra_content"}
        return {"id": self._id(call.id), "type": "function", "function": function, **extra}

    def _id(self, stored: str) -> str:
        """Mistral takes only nine letters or digits."""
        if self._at("mistral") and not (len(stored) == 9 and stored.isalnum()):
            return hashlib.sha256(stored.encode()).hexdigest()[:9]
        return stored

    def _take(self, event: Json) -> str:
        choice = (event.get("choices") or [{}])[0]
        if (reason := choice.get("finish_reason")) == "error":
            raise self._failure(event)
        for holder in (event.get("x_groq") or {}, choice, event):
            self._usage = holder.get("usage") or self._usage
        whole = None if self.config.stream else choice.get("message")
        if reason or whole:
            self.finished, self._cut = True, reason == "length"
            self._declined = reason if reason == "content_filter" else ""
        delta = whole or choice.get("delta") or {}
        self.size += sum(len(str(value)) for key, value in delta.items() if value and key != "role")
        for index, fragment in enumerate(delta.get("tool_calls") or []):
            self._add_to_call(fragment | {"index": index} if whole else fragment)
        for detail in delta.get("reasoning_details") or []:
            self._add_to_detail(detail)
        if delta.get("reasoning_content") is not None:
            self._reasoning.append(delta["reasoning_content"])
        text = delta.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        return self._tags.visible(text + (delta.get("refusal") or ""))

    def _add_to_call(self, fragment: Json) -> None:
        index, call_id, function = fragment.get("index"), fragment.get("id"), fragment.get("function") or {}
        name, arguments = function.get("name"), function.get("arguments") or ""
        call = next((each for each in reversed(self._calls) if each.index == index), None)
        # Some servers give every call the same index, or none: then a name under a new id starts the next.
        if call is None or (name and call_id and call.id not in ("", call_id)):
            self._calls.append(call := PartialCall(index=index))
        call.id, call.name = call_id or call.id, name or call.name
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        if extra := fragment.get("extra_content"):
            call.replay["extra_content"] = extra

    def _add_to_detail(self, fragment: Json) -> None:
        detail = self._details.setdefault((fragment.get("type"), fragment.get("index")), defaultdict(list))
        for key, value in fragment.items():
            if key in ("text", "summary"):
                detail[key].append(value or "")
            elif value not in (None, ""):
                detail[key] = value

    def reply(self) -> Reply:
        self._text.append(self._tags.held.strip())
        return super().reply()

    def _replay(self) -> Json:
        replay: Json = {"reasoning_content": "".join(self._reasoning)} if self._reasoning else {}
        if self._details:
            replay["reasoning_details"] = [
                {key: "".join(value) if key in ("text", "summary") else value for key, value in each.items()}
                for each in self._details.values()
            ]
        return replay

    def _counted(self, reply: Reply) -> Reply:
        usage = self._usage
        read, cost = usage.get("prompt_tokens") or 0, usage.get("cost")
        details = usage.get("prompt_tokens_details") or {}
        return replace(
            reply,
            input_tokens=read,
            # xAI's count of the completion leaves the reasoning out.
            output_tokens=max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read),
            cost=cost if isinstance(cost, int | float) else None,
            cached_tokens=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
            cache_write_tokens=details.get("cache_write_tokens") or 0,
        )


FORMAT = ChatExchange
