"""One child's development, from CHAT files to curves by age and a report. Needs the espeak extra.

python examples/development.py providence/cha/Naima OUT
"""

import sys
from pathlib import Path

import streamseg as ss
from streamseg.analysis.vocabulary import spelled, word_histories

if len(sys.argv) != 3:
    sys.exit(__doc__)
out = Path(sys.argv[2])
out.mkdir(parents=True, exist_ok=True)

settings = ss.Settings([sys.argv[1]], ["puddle", "tp", "phocus"], ss.ReadOptions(language="en-us"))
ss.Run(settings).execute(out / "development.arrow")
results = ss.read_results(out / "development.arrow")

ss.save_figure(ss.plot_curves(results, x="age", window=500), out / "development.png")
ss.write_report(results, out / "development.html")
for row in spelled(word_histories(results), ["mommy"]):
    when = f"acquired at {row['acquired_age']:.1f} months" if row["acquired"] else "not acquired"
    print(f"{row['learner']}: mommy found {row['correct']} times of {row['heard']}, {when}")
