"""Ways to damage an input, or to make a long one."""


def mutated(rng, text, pieces):
    """With a few stretches dropped, doubled, or replaced by one of `pieces`."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 1, 3, 20, len(text)])
        text = text[:start] + rng.choice(["", text[start:end] * 2, *rng.choices(pieces, k=3)]) + text[end:]
    return text


def pumped(rng, pieces, length):
    """A description, and a text in which two short stretches repeat: what makes a parser quadratic."""
    head, opening, middle, closing = ("".join(rng.choices(pieces, k=rng.randint(n, 2))) for n in (0, 1, 0, 0))
    times = (length - len(head + middle)) // len(opening + closing)
    return (head, opening, middle, closing), head + opening * times + middle + closing * times
