-- Version 1. docs/entities.md describes what users may query; a name that starts with _ is the linker's own.

CREATE TABLE entities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    documents INTEGER NOT NULL DEFAULT 0,
    mentions INTEGER NOT NULL DEFAULT 0,
    _profile TEXT NOT NULL,  -- JSON: its names, votes and types, each counted; its given name; its keys
    _vector BLOB NOT NULL
);
CREATE TABLE merged (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);
CREATE INDEX _merged_by_new ON merged (new);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    file TEXT NOT NULL,
    text TEXT NOT NULL,
    _context BLOB NOT NULL,
    _key BLOB NOT NULL UNIQUE  -- a digest of the input and of all that shapes its result
);
CREATE INDEX _documents_by_name ON documents (name, file);

CREATE TABLE clusters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entity INTEGER NOT NULL,
    document INTEGER NOT NULL,
    probability REAL NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    mentions INTEGER NOT NULL,
    _spans TEXT NOT NULL,  -- JSON: the start, end and text of each mention
    _profile TEXT NOT NULL,  -- JSON: its gender, its given name and its other names
    _description BLOB NOT NULL
);
CREATE INDEX _clusters_by_entity ON clusters (entity, document);
CREATE INDEX _clusters_by_document ON clusters (document);

CREATE TABLE _quotations (
    document INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    text TEXT NOT NULL,
    cluster INTEGER,
    speaker TEXT NOT NULL,
    probability REAL NOT NULL,
    PRIMARY KEY (document, start)
) WITHOUT ROWID;
CREATE INDEX _quotations_by_cluster ON _quotations (cluster) WHERE cluster IS NOT NULL;

CREATE TABLE _keys (key INTEGER, rank INTEGER, entity INTEGER, PRIMARY KEY (key, rank, entity)) WITHOUT ROWID;

CREATE VIEW names AS
SELECT entities.id AS entity, each.key AS name, each.value AS documents
FROM entities, json_each(entities._profile, '$[0]') AS each;

CREATE VIEW mentions AS
SELECT clusters.entity, clusters.document, clusters.id AS cluster,
    json_extract(each.value, '$[0]') AS start, json_extract(each.value, '$[1]') AS end,
    json_extract(each.value, '$[2]') AS text, clusters.probability
FROM clusters, json_each(clusters._spans) AS each;

CREATE VIEW quotations AS
SELECT clusters.entity, _quotations.document, start, end, text,
    coalesce(entities.name, speaker) AS speaker, _quotations.probability
FROM _quotations
LEFT JOIN clusters ON clusters.id = cluster
LEFT JOIN entities ON entities.id = clusters.entity;
