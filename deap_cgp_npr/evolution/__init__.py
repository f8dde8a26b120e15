"""Selection, the archive and search loops. They know only DEAP's toolbox."""
