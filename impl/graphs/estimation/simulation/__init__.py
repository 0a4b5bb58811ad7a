"""``graphs.simulate``: an estimator in many trials at once, with one bit for each trial. Start at `trials`.

trials            Shares out batches of trials, and groups the outcomes of a copy by their weight.
hiding            Draws who hides, in 64 trials with each word. ``graphs.hide`` uses it too.
queries           The bit-parallel form of `estimation.query_budget`.
bit_counters      Counts the copies of each weight in 512 trials at once, with bit-sliced counters.
control_variates  The bit-parallel form of `estimation.control_variates`.
"""
