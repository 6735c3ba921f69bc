import pytest

from judge.judging.embedded.language import unreadable


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Paris",
        "42.5 %",
        "Gabriel García Márquez",
        "Champ de Mars, Paris, France",
        "Ludwig van Beethoven and Johann Wolfgang von Goethe",
        "orographic lift causes heavy rain",
        "adenosine diphosphate plus inorganic phosphate",
        "The word is 東京タワー in Japanese.",
        "π",
        "for (int i = 0; i < n; i++) { total += price[i]; }",
        "sudo apt install nginx && sudo systemctl enable nginx",
        '{"status": "ok", "id": 12, "tags": ["sale", "promo"]}',
    ],
)
def test_english_names_numbers_and_code_are_read(text):
    assert unreadable(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Sie können die Ware innerhalb von 30 Tagen zurückgeben.",
        "Die Hauptstadt von Frankreich ist Paris.",
        "Puede devolver el producto en un plazo de 30 días.",
        "La capitale de la France est Paris.",
        "Il rimborso arriva entro cinque giorni.",
        "U kunt het product binnen 30 dagen terugsturen.",
        "Barang dapat dikembalikan dalam 30 hari.",
        "Товар можно вернуть.",
        "返品は30日以内に可能です。",
        "يمكنك إرجاع المنتج",
    ],
)
def test_other_languages_are_refused(text):
    assert unreadable(text) == "The text is not in English."
