"""Loaders on small invented files in the publishers' layouts."""

import json

import numpy as np
import pytest

from common.data.loaders import yelp
from common.data.sources import present


@pytest.fixture
def load(tmp_path):
    def write_and_load(name, folder, files, separator="\t"):
        for file, lines in files.items():
            path = tmp_path / folder / file
            path.parent.mkdir(parents=True, exist_ok=True)
            text = "".join(f"{line}\r\n" for line in lines).replace("~", separator)
            path.write_bytes(
                text.encode("utf-8" if file == "artists.dat" else "latin-1")
            )
        return present(name, tmp_path)

    return write_and_load


def rows_of(dataset, rows=None):
    rows = dataset.rows if rows is None else rows
    pairs = zip(dataset.user_ids[rows.users], dataset.item_ids[rows.items], strict=True)
    return dict(zip(pairs, np.nan_to_num(rows.ratings).tolist(), strict=True))


def values_of(dataset, item):
    index = dataset.item_ids.get_loc(item)
    attributes = dataset.attributes_without(dataset.rows[:0])
    return {a.name: a.texts()[a.items == index].tolist() for a in attributes}


def test_movielens_2k(load):
    dataset = load(
        "movielens-2k",
        "hetrec2011-movielens-2k-v2",
        {
            "user_ratedmovies.dat": [
                "userID~movieID~rating~date_day",
                "9~1~4.5~3",
                "9~2~~4",
            ],
            "movies.dat": [
                "id~title~imdbID~year",
                '1~Caf\xe9 "X~07~1990',
                "2~B~08~",
                "3~C~09~1",
            ],
            "movie_genres.dat": ["movieID~genre", "1~War", "1~Drama"],
            "movie_directors.dat": ["movieID~directorID~directorName", "1~d1~D"],
            "movie_actors.dat": [
                "movieID~actorID~actorName~ranking",
                "1~a~A~10",
                "1~b~B~2",
            ],
            "movie_countries.dat": ["movieID~country", "1~"],
            "movie_tags.dat": ["movieID~tagID~tagWeight", "1~5~1", "1~6~3"],
            "tags.dat": ["id~value", "5~long", "6~sad"],
        },
    )
    assert rows_of(dataset) == {("9", "1"): 4.5, ("9", "2"): 0}
    assert (len(dataset.rows.usable("rating")), len(dataset.item_ids)) == (1, 3)
    assert values_of(dataset, "1") == {
        "genre": ["War", "Drama"],
        "director": ["d1"],
        "actor": ["b", "a"],
        "country": [],
        "tags": ["sad", "long"],
        "year": ["1990"],
        "title": ['Caf\xe9 "X'],
    }


def test_lastfm(load):
    dataset = load(
        "lastfm",
        "hetrec2011-lastfm-2k",
        {
            "user_artists.dat": [
                "userID~artistID~weight",
                "1~7~82",
                "1~8~83",
                "2~7~764",
            ],
            "artists.dat": ["id~name~url", "7~\u00c5ska~x", "8~B~y"],
            "user_taggedartists.dat": [
                "userID~artistID~tagID~day",
                "1~7~1~1",
                "1~7~2~1",
                "2~7~2~1",
                "2~99~1~1",
            ],
            "tags.dat": ["tagID~tagValue", "1~jazz", "2~pop"],
            "user_friends.dat": ["userID~friendID", "1~2", "2~1", "2~404"],
        },
    )
    assert rows_of(dataset) == {("1", "7"): 1, ("1", "8"): 2, ("2", "7"): 5}
    found = values_of(dataset, "7")
    assert (found["tag1"], found["tag2"], found["title"]) == (
        ["pop"],
        ["jazz"],
        ["\u00c5ska"],
    )
    assert dataset.friends.tolist() == [[0, 1], [1, 0]]


def test_delicious_by_bookmark_and_by_principal_url(load):
    files = {
        "user_taggedbookmarks.dat": [
            "userID~bookmarkID~tagID",
            *["1~7~1"] * 6,
            "2~7~1",
            "2~8~1",
        ],
        "bookmark_tags.dat": ["bookmarkID~tagID~tagWeight", "7~1~2", "7~2~30"],
        "tags.dat": ["\xef\xbb\xbfid~value", "1~news", "2~maps"],
        "user_contacts.dat": ["userID~contactID~date_day", "1~2~5"],
        "bookmarks.dat": ["id~md5~urlPrincipal", "7~x~site", "8~y~site"],
    }
    dataset = load("delicious", "hetrec2011-delicious-2k", files)
    assert rows_of(dataset) == {("1", "7"): 5, ("2", "7"): 1, ("2", "8"): 1}
    assert values_of(dataset, "7")["tag1"] == ["maps"]
    by_site = load("delicious-urls", "hetrec2011-delicious-2k", files)
    assert rows_of(by_site) == {("1", "site"): 5, ("2", "site"): 2}


def test_movielens_100k_filters_and_its_fold_does_not(load):
    rows = [f"{user}~1~4~0" for user in range(10)] + ["0~2~1~0"]
    files = {
        "u.data": rows,
        "u1.base": rows[:9],
        "u1.test": rows[9:],
        "u.genre": ["Odd|0", "War|1", ""],
        "u.item": ["1|Caf\xe9|date||url|0|1", "2|B|date||url|1|1"],
    }
    dataset = load("ml-100k", "ml-100k", files)
    assert list(dataset.item_ids) == ["1"]
    assert values_of(dataset, "1") == {"genre": ["War"], "title": ["Caf\xe9"]}
    fold = load("ml-100k-u1", "ml-100k", files)
    assert rows_of(fold, fold.fixed_test) == {("0", "2"): 1, ("9", "1"): 4}
    assert len(fold.rows) == 9


def test_movielens_1m(load):
    files = {
        "ratings.dat": [f"{user}~1~3~978300760" for user in range(10)],
        "movies.dat": ["1~Part 2: Caf\xe9~War|Drama"],
    }
    dataset = load("ml-1m", "ml-1m", files, "::")
    assert rows_of(dataset)["9", "1"] == 3
    assert values_of(dataset, "1")["genre"] == ["War", "Drama"]


def test_the_yelp_subset_rule(load, monkeypatch):
    monkeypatch.setattr(yelp, "USERS", 2)
    monkeypatch.setattr(yelp, "ITEMS", 3)
    monkeypatch.setattr(yelp, "CATEGORIES", 2)
    reviews = ["ax59", "ax18", "ay25", "aw25", "bx35", "by45", "bw45", "cy15", "cz15"]
    fields = ("user_id", "business_id", "stars", "date")
    categories = {"x": "Bars, Food", "y": ["Food", "Zoos"], "w": None, "z": "Zoos"}
    dataset = load(
        "yelp",
        "yelp",
        {
            yelp.REVIEWS: [
                json.dumps(
                    dict(zip(fields, (u, i, int(r), d), strict=True)) | {"text": "t"}
                )
                for u, i, r, d in reviews
            ],
            yelp.BUSINESSES: [
                json.dumps({"business_id": k, "categories": v})
                for k, v in categories.items()
            ],
        },
    )
    assert (list(dataset.user_ids), list(dataset.item_ids)) == ([*"ab"], [*"wxy"])
    assert rows_of(dataset)["a", "x"] == 5  # The later review.
    assert [values_of(dataset, item)["category"] for item in "xyw"] == [
        ["Bars", "Food"],
        ["Food"],
        [],
    ]


def test_the_yelp_hin_subset(load):
    files = {
        "user_business.dat": ["1~7~5"],
        "business_category.dat": ["7~3~1", "7~4~1"],
    }
    assert values_of(load("yelp", "yelp-hin", files), "7") == {"category": ["3", "4"]}


def test_coat_drops_test_pairs_that_are_in_training(load):
    dataset = load(
        "coat",
        "coat",
        {
            "train.ascii": ["3 0", "0 1"],
            "test.ascii": ["5 4", "0 0"],
            "user_item_features/item_features.ascii": ["1 0 1", "0 1 0"],
            "user_item_features/item_features_map.txt": [
                "cut:long",
                "cut:short",
                "tone:red",
            ],
        },
    )
    assert rows_of(dataset) == {("0", "0"): 3, ("1", "1"): 1}
    assert rows_of(dataset, dataset.fixed_test) == {("0", "1"): 4}
    assert values_of(dataset, "0") == {"cut": ["long"], "tone": ["red"]}
