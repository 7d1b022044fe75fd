"""The names of feature streams."""

from collections.abc import Iterable, Mapping

#: The two streams of the paper, of I3D features and of ``acsnet extract``.
RGB_AND_FLOW = ('rgb', 'flow')
#: The name of a video's only stream, where neither a folder nor the file's name gives one.
UNNAMED = 'features'


def in_stream_order(names: Iterable[str]) -> list[str]:
    """RGB, then flow, then any others by the alphabet.

    Example:
        >>> in_stream_order(['flow', 'depth', 'audio', 'rgb'])
        ['rgb', 'flow', 'audio', 'depth']
    """
    return sorted(names, key=lambda name: (name != 'rgb', name != 'flow', name))


def describe_streams(widths: Mapping[str, int]) -> str:
    """Streams and their widths, for a message.

    Example:
        >>> describe_streams({'rgb': 768, 'audio': 128})
        '768 rgb + 128 audio channels'
        >>> describe_streams({UNNAMED: 104})
        'one stream of 104 channels'
    """
    if list(widths) == [UNNAMED]:
        return f'one stream of {widths[UNNAMED]} channels'
    return ' + '.join(f'{width} {name}' for name, width in widths.items()) + ' channels'
