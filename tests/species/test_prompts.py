from herbify_tf.species import prompts
from herbify_tf.species.catalogue import catalogue, entry_of, look_up, table
from herbify_tf.species.facts import Species


def test_every_group_of_prompts_is_filled_and_names_no_absent_fact():
    for species in (Species("तुलसी"), *catalogue().values()):
        groups = prompts.class_prompts(species)
        assert len(groups) == prompts.GROUPS and all(groups)
        assert "None" not in repr(groups) and species.label in repr(groups)


def test_every_taxon_is_described():
    assert {row["scientific_name"] for row in table("appearance.tsv")} == catalogue().keys()


def test_no_decoy_is_a_catalogue_plant_under_any_name():
    decoys = prompts.decoys(list(catalogue().values()))
    assert len(decoys) > 500
    assert not [x.label for x in decoys if entry_of(look_up(x.label))]


def test_a_class_is_not_its_own_decoy_as_a_species_or_a_genus():
    mine = [Species("mine", "Datura metel"), Species("Ficus", "Ficus"), look_up("Neem")]
    names = {x.label for x in prompts.decoys(mine)}
    assert not names & {"Datura", "Ficus religiosa", "Azadirachta indica"}
    assert "Melia azedarach" in names
