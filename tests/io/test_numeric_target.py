import pytest

from tabsift import InputError, read_table


def test_a_numeric_last_column_is_the_target_when_numbers_are_asked_for(tmp_path):
    path = tmp_path / "houses.csv"
    path.write_text("rooms,sale price\n" + "".join(f"{n % 4},{n * 10.5}\n" for n in range(40)))
    with pytest.raises(InputError, match="give --target 'sale price'"):
        read_table(path)
    assert read_table(path, task="numbers")[1].name == "sale price"
