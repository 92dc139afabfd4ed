-- Loads the Palmer penguins. Run it from the top of the source.
CREATE TABLE penguins (species text, island text, bill_length_mm numeric, bill_depth_mm numeric,
                       flipper_length_mm int, body_mass_g int, sex text, year int);
\copy penguins FROM 'examples/data/penguins.csv' WITH (FORMAT csv, HEADER, NULL 'NA')
