import pytest

import nwdindex

RECORDS = [
    {"id": "a", "text": "The WHO warns of flu.", "topic": ["health", "UN agencies"], "year": 2019},
    {"id": "b", "text": "Who has influenza? Flu, flu.", "topic": "health", "year": 2020},
    {
        "id": "c",
        "text": "A topic: sport. Lung cancer",
        "topic": ["sport", '"Heroes"'],
        "year": 2020,
    },
    {"id": "d", "text": "lung\n\ncancer", "topic": None, "year": 2021},
]


@pytest.fixture
def news(tmp_path):
    return nwdindex.build(RECORDS, tmp_path / "news.nwd", tag_fields="topic", keep_fields="year")
