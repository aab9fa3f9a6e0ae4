"""Reading many files, or a long one, on every core or on a cluster.

inputs, jobs, names     what to read, and what each result is called
worker, pool, cluster   the processes that do the work; the server and training use them too
sharing                 a long input's pages, shared out among those processes
tasks                   what a process does for `notula read`
reading                 one input, from its files to the content of its result
runner                  all inputs: what can be skipped, what may be replaced, and the writing
manifest, summary       the record of a batch, for the next run and for people
earlier                 names, beside the results of earlier batches
"""
