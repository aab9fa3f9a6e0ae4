import pytest
from editing import Editor
from saved_readings import save_reading


@pytest.fixture
def editor(tmp_path):
    return lambda music, **options: Editor(save_reading(tmp_path, music, **options))
