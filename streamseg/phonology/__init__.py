"""From spelling to phones, and from phones to syllables."""
