"""Results to use and publish: a model that predicts and is saved, its algebra, and its drawing."""
