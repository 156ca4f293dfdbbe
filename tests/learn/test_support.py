import io

import numpy as np
import pytest
from Bio import Phylo

import nwdindex
from nwdindex.analysis.methods.registry import CLUSTERING, method_for
from nwdindex.analysis.methods.resampling import Resampling
from nwdindex.learn.trees.support import branch_support
from tests.support import topics
from tests.support.topics import words

TERMS = [*words("sea", 0, 3), *words("sky", 0, 3)]


@pytest.mark.parametrize("method", ["nwd", "profile", "context", "blend", "lsa"])
def test_a_planted_branch_is_in_every_resample(index, method):
    tree = nwdindex.cluster(index, [*TERMS, "ghost"], method=method, resamples=20)
    shares = {frozenset(terms): share for terms, share in tree.branches()}
    assert len(shares) == 3
    assert shares.get(frozenset(TERMS[:3]), shares.get(frozenset(TERMS[3:]))) == 1
    assert min(shares.values()) < 1  # the order within a topic is mostly noise


@pytest.mark.parametrize("method", ["nwd", "profile", "context", "blend", "lsa"])
def test_a_resample_of_every_document_once_is_the_corpus(index, method):
    chosen, resampling = method_for(index, method, job=CLUSTERING), Resampling(index, 1, 0)
    resampling._draws[:] = 1
    terms = [*TERMS, "wooden sailing"]
    (found,) = chosen.resampled(terms, resampling)
    np.testing.assert_allclose(found, chosen.distances(terms), atol=2e-3)


def test_resampled_counts_are_those_of_repeated_documents(index, tmp_path):
    resampling, texts = Resampling(index, 1, 0), list(topics.texts(0))
    (copies,) = resampling.copies(np.arange(len(texts)))
    repeated = topics.build(tmp_path / "a.nwd", np.repeat(texts, copies).tolist())
    (found,) = method_for(index, "nwd", "passage:9").resampled(TERMS, resampling)
    np.testing.assert_allclose(found, repeated.nwd_matrix(TERMS, unit="passage:9"))


def test_ties_and_absent_leaves_are_no_evidence():
    two_pairs = np.kron(1 - np.eye(2), np.ones((2, 2))) + 1
    tree = nwdindex.quartet_tree(two_pairs, "abcd")

    def support(matrix):
        return branch_support(tree.links, [matrix] * 90, 0).max()

    assert support(two_pairs) == 1
    assert 0.2 < support(np.where(np.eye(4), 0, np.inf)) < 0.5
    two_pairs[0] = two_pairs[:, 0] = np.nan
    assert support(two_pairs) == 0


def test_support_is_shown_in_every_form(index):
    tree = nwdindex.cluster(index, TERMS, resamples=10)
    shares = sorted(round(100 * branch["support"]) for branch in tree.to_dict()["branches"])
    clades = Phylo.read(io.StringIO(tree.render("nhx").decode()), "newick").get_nonterminals()
    assert sorted(int(c.comment.removeprefix("&&NHX:B=")) for c in clades if c.comment) == shares
    assert "100─┬" in str(tree)
    assert b'label="100%"' in tree.render("dot")
    from matplotlib.figure import Figure

    assert "100" in [text.get_text() for text in tree.plot(Figure().add_subplot()).texts]
    bare = nwdindex.cluster(index, TERMS, resamples=0)
    assert (bare.newick, bare.branches()[0][1]) == (tree.newick, None)
