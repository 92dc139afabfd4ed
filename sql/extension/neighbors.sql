-- Window functions on the distances between a partition's rows.

@function nearest_neighbors(id anyelement, features anycompatible, k bigint) anyarray | WINDOW
The ids of the k nearest other rows of the partition, nearest first.

@function nearest_neighbors(id anyelement, features anycompatible, k bigint, options jsonb) anyarray | WINDOW
The ids of the k nearest other rows of the partition, nearest first.

@function duplicate_group(features anycompatible, radius float8) bigint | WINDOW
A number shared by rows that a chain of steps within the radius connects; NULL for a row with no twin.

@function duplicate_group(features anycompatible, radius float8, options jsonb) bigint | WINDOW
A number shared by rows that a chain of steps within the radius connects; NULL for a row with no twin.
