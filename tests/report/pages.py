"""Reading and working the report in a browser."""

from pathlib import Path

ROWS = [(3, 4, 'jump', 0.9), (1, 2, 'run', 0.6), (4.5, 5, 'jump', 0.2)]
#: The times of two verdicts, and whether the first stays. The page and training must agree.
SECOND_VERDICTS = [
    ('3,3', '0,4', False),
    ('1,2', '0,4', False),
    ('2,6', '0,4', False),
    ('0,9', '4,5', False),
    ('3,9', '0,4', True),
    ('5,5', '0,4', True),
    ('0,4', '2,2', True),
]


def labels(page):
    return page.locator('#events .label').all_text_contents()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def choose_class(page, key, text):
    page.keyboard.press(key)
    page.keyboard.insert_text(text)
    page.keyboard.press('Enter')


def drag(page, target, share, pixels):
    """Press at a share of an element's width, and let go so many pixels to the right."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    x, y = box['x'] + share * box['width'], box['y'] + box['height'] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + pixels, y)
    page.mouse.up()


def save(page, path):
    with page.expect_download() as download:
        page.keyboard.press('Control+s')
    download.value.save_as(path)
    return Path(path)
