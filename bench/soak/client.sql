\set job random(1, 21)
\set megabytes 1 + 63 * random(0, 1)
\set threads random(1, 2)
CALL run_job(:job, :megabytes, :threads);
