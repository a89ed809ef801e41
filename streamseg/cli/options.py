"""Options that several commands share."""

import click

inputs = click.argument("inputs", nargs=-1, metavar="INPUT...")
result = click.argument("result", metavar="RESULT.arrow")
learners = click.option(
    "-l",
    "--learner",
    "learners",
    multiple=True,
    metavar="LEARNER",
    help="name or name:key=value,key=value; add @protocol to give it its own. Repeatable.",
)
protocol = click.option(
    "--protocol",
    help="online, whole, rotate:k=5, window:size=500 or holdout:k=10,repeats=10."
    " By default online, and whole for a batch learner.",
)
train = click.option("--train", metavar="FILE", help="Learn from FILE, then predict frozen.")
seed = click.option("--seed", type=int, default=0, show_default=True, help="Fixes all chance.")
by = click.option(
    "--by", metavar="COLUMN", help="Treat each value of COLUMN, such as child, apart."
)
each = click.option("--each", is_flag=True, help="Treat each file apart.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
partial = click.option("--partial", is_flag=True, help="Accept the rows of an unfinished run.")
train_format = click.option(
    "--train-format",
    type=click.Choice(["tags", "chars", "units"]),
    help="The format of the training text, if it is not that of the input.",
)
table_output = click.option(
    "-o", "--output", metavar="FILE", help="Write every row here: .csv, .tsv or .parquet."
)
