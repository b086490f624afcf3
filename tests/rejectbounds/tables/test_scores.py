import json

import numpy as np
import pytest

from rejectbounds._io.tables import (
    read_features,
    read_named_features,
    read_scores,
    read_scores_like,
)


def test_prediction_and_confidence(table_of):
    result = read_scores(table_of("ID,y_true,Predicted,Confidence\n7,1.0,1,0.9\n8,2,0,0.4\n"))
    assert (result.y_true.tolist(), result.y_pred.tolist()) == ([1, 2], [1, 0])
    assert (result.scores.tolist(), result.classes.tolist()) == ([0.9, 0.4], [0, 1, 2])
    assert json.loads(json.dumps(result.layout)) == {
        "label": "y_true",
        "prediction": "Predicted",
        "score": "Confidence",
        "probabilities": None,
    }


def test_labels_take_the_spelling_of_the_predictions(table_of):
    table = table_of("label,pred,conf\nBig  Cat,big cat,0.9\n1.0,1,0.8\nTRUE,1,0.8\n")
    result = read_scores(table)
    assert result.y_true.tolist() == result.y_pred.tolist() == ["big cat", "1", "1"]
    assert len(table.notes) == 2


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("p_dog,p_cat,p_fox", {}),
        ("P(Dog),P(Cat),P(fox)", {}),
        ("dog_prob,cat_prob,fox_prob", {}),
        ("dog,cat,fox", {}),
        ("a,b=c,p_fox", {"probabilities": ["dog=a", "cat=b=c", "p_fox"]}),
    ],
)
def test_a_column_for_each_class_even_one_without_rows(table_of, header, flags):
    table = table_of(f"age,label,{header}\n31,cat,0.2,0.7,0.1\n45,dog,1.00001,0,0\n")
    result = read_scores(table, **flags)
    assert result.classes.tolist() == ["cat", "dog", "fox"]
    assert result.y_true.tolist() == result.classes[:2].tolist()
    assert result.scores.tolist() == [[0.7, 0.2, 0.1], [0, 1.00001, 0]]


@pytest.mark.parametrize("header", ["10,2,-1", "p10,p2,p-1", "logit_10.0,logit_2.0,logit_-1.0"])
def test_numbered_classes(table_of, header):
    result = read_scores(table_of(f"label,{header},p_value\n2.0,-3,4,1,0.5\n10,5,0,2,0.5\n"))
    assert (result.classes.tolist(), result.y_true.tolist()) == ([-1, 2, 10], [2, 10])
    assert result.scores.tolist() == [[1, 4, -3], [2, 0, 5]]


@pytest.mark.parametrize(
    ("header", "labels", "flags", "classes"),
    [
        ("score", "10", {}, [0, 1]),
        ("prob", "00", {}, [0, 1]),
        ("p_0", "10", {}, [1, 0]),
        ("p", ["TRUE", "false"], {}, [False, True]),
        ("p", ["Yes", "No"], {}, ["No", "Yes"]),
        ("p_a", "ab", {}, ["b", "a"]),
        ("p", "ab", {"positive": "A"}, ["b", "a"]),
        ("x", "ab", {"probabilities": ["b=x"]}, ["a", "b"]),
    ],
)
def test_one_probability(table_of, header, labels, flags, classes):
    table = table_of(f"label,{header}\n{labels[0]},0.25\n{labels[1]},1.00001\n")
    result = read_scores(table, **flags)
    assert result.classes.tolist() == classes
    assert result.scores.tolist() == [[0.75, 0.25], [1 - 1.00001, 1.00001]]
    again = read_scores_like(table_of(f"{header}\n0.25\n1.00001\n"), result.layout, classes)
    assert np.array_equal(again.scores, result.scores)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("label,truth,p\n0,1,0.5", {}, "choose one with --label"),
        ("a,p\n0,0.5", {}, "Use --label"),
        ("label,p\na,0.5\nb,0.5", {}, "--positive"),
        ("label,p\n1,0.5\n2,0.5", {}, "--positive"),
        ("label,p\na,0.5\nb,0.5", {"positive": "c"}, "'c' is not one of the classes"),
        ("label,p_a\na,0.5\nb,0.5", {"positive": "b"}, "is the probability of 'a'"),
        ("label,p\n0,0.5\n1,93", {}, "row 3, column 'p': '93' is not a probability"),
        ("label,p\n0,0.5\n1,0.5\n2,0.5", {}, "only two classes"),
        ("label,confidence\n0,0.5\n1,0.5", {}, "--prediction"),
        ("label,pred,prob\n0,0,0.1\n1,1,0.9", {}, "--score.*--probability"),
        ("label,pred,conf,p0,p1\n0,0,0.9,0.9,0.1", {}, "two ways"),
        ("label,pred,conf\ncat,0,0.9\ndog,1,0.9", {}, "no class in common"),
        ("label,pred,conf\na,a,0.9\na,A,0.9", {}, "row 3.*'A' is also written 'a'"),
        ("label,pred,conf\n1,1,0.9", {"prediction": "label"}, "used twice"),
        ("label,p_a,p_A\na,0.9,0.1", {}, "name the same class"),
        ("label,p_a,p_b\na,0.9,0.1\nb,0,1\nc,0,1", {}, "row 4.*'c' has no probability column"),
    ],
)
def test_ambiguity_is_refused(table_of, content, flags, message):
    with pytest.raises(ValueError, match=message):
        read_scores(table_of(content), **flags)


def test_a_class_keeps_its_commonest_spelling(table_of):
    result = read_scores(table_of("label,P_CAT,P_DOG\nCat,1,0\ncat,1,0\ncat,1,0\ndog,0,1\n"))
    assert result.y_true.tolist() == ["cat", "cat", "cat", "dog"]


def test_a_saved_matrix_layout(table_of):
    layout = {"label": "label", "probabilities": ["p_1", "p_2"]}
    result = read_scores_like(table_of("P_2,p_1\n0.25,0.75\n"), layout, [1, 2])
    assert (result.y_true, result.scores.tolist()) == (None, [[0.75, 0.25]])
    table = table_of("a,b\n0.25,0.75\n")
    for flags in (["2.0=a", "1=b"], ["1=b"], ["a"]):
        again = read_scores_like(table, layout, [1, 2], probabilities=flags)
        assert again.scores.tolist() == [[0.75, 0.25]]
    with pytest.raises(ValueError, match="one column for each of the classes '1', '2'"):
        read_scores_like(table, layout, [1, 2], probabilities=["1=a", "3=b"])
    with pytest.raises(ValueError, match="another layout"):
        read_scores_like(table, layout, [1, 2], score="a")
    with pytest.raises(ValueError, match="damaged"):
        read_scores_like(table, {"probabilities": [1, 2]}, [1, 2])


@pytest.mark.parametrize("classes", [[0, 1], ["1", "other"], [False, True], [0.5, 1.0]])
def test_predictions_take_the_type_of_the_saved_classes(table_of, classes):
    layout = {"prediction": "guess", "score": "conf"}
    result = read_scores_like(table_of("s,guess\n0.5,1.0\n"), layout, classes, score="s")
    [predicted] = result.y_pred.tolist()
    assert [type(value) for value in classes if value == predicted] == [type(predicted)]
    assert result.classes.tolist() == classes


def test_features_leave_out_indexes_with_a_note(table_of):
    rows = "".join(f"{i * i},s{i},{i + 1},{i / 2},x,{i % 3},{i % 2}\n" for i in range(12))
    table = table_of(",patient_id,n,lipid,site,grid,Class\n" + rows)
    with pytest.raises(ValueError, match="row 2, column 'site'.*--ignore"):
        read_features(table)
    result = read_features(table, ignore=["Site"])
    assert (result.names, result.label) == (("lipid", "grid"), "Class")
    assert (result.X[5].tolist(), result.y[:3].tolist()) == ([2.5, 2], [0, 1, 0])
    assert len(table.notes) == 3
    assert read_named_features(table_of("GRID,x,lipid\n1,2,3\n"), result.names).tolist() == [[3, 1]]


def test_a_class_of_one_row_gets_a_note(table_of):
    table = table_of("x,label\n1,benign\n4,bengin\n2,benign\n7,ill\n5,ill\n")
    read_features(table)
    assert [note.split(": ")[-1] for note in table.notes] == ["'bengin'"]


def test_too_many_features(table_of):
    table = table_of("".join(f"x{i}," for i in range(1001)) + "label\n" + "1," * 1001 + "a\n")
    with pytest.raises(ValueError, match="limit of 1,000 features"):
        read_features(table)
