PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE tictac_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT tictac_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO tictac_version VALUES('0001');
CREATE TABLE tictac_jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	options TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	served_at DOUBLE NOT NULL, 
	input_complete BOOLEAN NOT NULL, 
	cancelled BOOLEAN NOT NULL, 
	files INTEGER NOT NULL, 
	chunks INTEGER NOT NULL, 
	share_read DOUBLE, 
	token TEXT, 
	process TEXT, 
	error TEXT, 
	lease_until DOUBLE NOT NULL
);
INSERT INTO tictac_jobs VALUES(1,'mixed.jsonl','{"review": true}',1798183481.6279993056,1798183481.8040192127,1,0,1,1,1.0,NULL,NULL,NULL,1798183511.770987749);
INSERT INTO tictac_jobs VALUES(2,'mixed.jsonl','{"review": true}',1798183483.6149930954,0.0,1,0,1,1,1.0,NULL,NULL,NULL,1798183513.7130010127);
CREATE TABLE tictac_sources (
	job INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	sha256 BLOB, 
	path_digest BLOB, 
	PRIMARY KEY (job, number)
)
 WITHOUT ROWID

;
INSERT INTO tictac_sources VALUES(1,1,'mixed.jsonl',X'292d3f209aa142fc6b9b746889f76e5bc62bbe6cfea72e50d2a8207e18e9ee32',X'00000000000000000000000000000000');
INSERT INTO tictac_sources VALUES(2,1,'mixed.jsonl',X'292d3f209aa142fc6b9b746889f76e5bc62bbe6cfea72e50d2a8207e18e9ee32',X'00000000000000000000000000000000');
CREATE TABLE tictac_files (
	job INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	source INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	PRIMARY KEY (job, number)
)
 WITHOUT ROWID

;
INSERT INTO tictac_files VALUES(1,1,1,'mixed.jsonl');
INSERT INTO tictac_files VALUES(2,1,1,'mixed.jsonl');
CREATE TABLE tictac_chunks (
	job INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	queue TEXT NOT NULL, 
	state TEXT NOT NULL, 
	first_file INTEGER NOT NULL, 
	last_file INTEGER NOT NULL, 
	first_record BIGINT NOT NULL, 
	last_record BIGINT NOT NULL, 
	records INTEGER NOT NULL, 
	attempts INTEGER NOT NULL, 
	cost DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	token TEXT, 
	worker TEXT, 
	process TEXT, 
	error TEXT, 
	lease_until DOUBLE, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	verdicts INTEGER NOT NULL, 
	moves INTEGER NOT NULL, 
	mistakes INTEGER NOT NULL, 
	rejects INTEGER NOT NULL, 
	tagged BOOLEAN NOT NULL, 
	PRIMARY KEY (job, number), 
	FOREIGN KEY(job) REFERENCES tictac_jobs (id)
)
 WITHOUT ROWID

;
INSERT INTO tictac_chunks VALUES(1,1,'interactive','done',1,1,1,3,3,0,0.00010820000000000000082,1798183481.7629814148,NULL,NULL,NULL,NULL,1798183511.7950069904,1798183481.7950069905,1798183482.4570031165,1,1,3,1,1);
INSERT INTO tictac_chunks VALUES(2,1,'interactive','waiting',1,1,1,3,3,0,0.00010820000000000000082,1798183483.7070062161,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0,0);
CREATE TABLE tictac_inputs (
	job INTEGER NOT NULL, 
	chunk INTEGER NOT NULL, 
	payload BLOB NOT NULL, 
	PRIMARY KEY (job, chunk)
);
INSERT INTO tictac_inputs VALUES(1,1,X'0128b52ffd24b895030052871619902b1d0bc11d9576119e01f2d839ffc5a64404fb44669ed101e6d4293447092a50a7aeb0d0646697222433f3d8cc68bb136db6ff3f8cf71913454a20bd33bb14a5a2415162286af43e2b0a03610338cfe8fbb90bc22115fa070800703810658357a7aff4028b7b25683cefd53a2fff302ee8');
INSERT INTO tictac_inputs VALUES(2,1,X'0128b52ffd24b895030052871619902b1d0bc11d9576119e01f2d839ffc5a64404fb44669ed101e6d4293447092a50a7aeb0d0646697222433f3d8cc68bb136db6ff3f8cf71913454a20bd33bb14a5a2415162286af43e2b0a03610338cfe8fbb90bc22115fa070800703810658357a7aff4028b7b25683cefd53a2fff302ee8');
CREATE TABLE tictac_tallies (
	dimension SMALLINT NOT NULL, 
	job INTEGER NOT NULL, 
	chunk INTEGER NOT NULL, 
	size SMALLINT NOT NULL, 
	value INTEGER NOT NULL, 
	altair INTEGER NOT NULL, 
	ezio INTEGER NOT NULL, 
	stale INTEGER NOT NULL, 
	unfinished INTEGER NOT NULL, 
	PRIMARY KEY (dimension, job, chunk, size, value)
)
 WITHOUT ROWID

;
INSERT INTO tictac_tallies VALUES(0,1,1,3,3,0,1,0,0);
INSERT INTO tictac_tallies VALUES(1,1,1,3,1,0,1,0,0);
INSERT INTO tictac_tallies VALUES(2,1,1,3,3,0,1,0,0);
INSERT INTO tictac_tallies VALUES(3,1,1,3,6,0,1,0,0);
INSERT INTO tictac_tallies VALUES(4,1,1,3,6,0,1,0,0);
CREATE TABLE tictac_verdicts (
	job INTEGER NOT NULL, 
	file INTEGER NOT NULL, 
	record BIGINT NOT NULL, 
	line BIGINT NOT NULL, 
	size SMALLINT NOT NULL, 
	k SMALLINT NOT NULL, 
	verdict SMALLINT NOT NULL, 
	decided_at SMALLINT NOT NULL, 
	length SMALLINT NOT NULL, 
	opening SMALLINT NOT NULL, 
	tags TEXT, 
	PRIMARY KEY (job, file, record)
)
 WITHOUT ROWID

;
INSERT INTO tictac_verdicts VALUES(1,1,1,1,3,3,1,6,6,3,'{"id":"a"}');
CREATE TABLE tictac_moves (
	job INTEGER NOT NULL, 
	file INTEGER NOT NULL, 
	record BIGINT NOT NULL, 
	line BIGINT NOT NULL, 
	size SMALLINT NOT NULL, 
	k SMALLINT NOT NULL, 
	rules TEXT NOT NULL, 
	strategy TEXT NOT NULL, 
	player TEXT, 
	status TEXT NOT NULL, 
	winner TEXT, 
	"row" SMALLINT, 
	col SMALLINT, 
	sector SMALLINT, 
	score SMALLINT, 
	outcome TEXT, 
	tags TEXT, 
	PRIMARY KEY (job, file, record)
)
 WITHOUT ROWID

;
INSERT INTO tictac_moves VALUES(1,1,3,3,3,3,'line','search','O','move',NULL,2,0,7,100,'draw','{"id":"b"}');
CREATE TABLE tictac_mistakes (
	job INTEGER NOT NULL, 
	file INTEGER NOT NULL, 
	record BIGINT NOT NULL, 
	move SMALLINT NOT NULL, 
	played SMALLINT NOT NULL, 
	better SMALLINT NOT NULL, 
	outcome_before SMALLINT NOT NULL, 
	outcome_after SMALLINT NOT NULL, 
	PRIMARY KEY (job, file, record, move)
)
 WITHOUT ROWID

;
INSERT INTO tictac_mistakes VALUES(1,1,1,2,1,5,1,0);
INSERT INTO tictac_mistakes VALUES(1,1,1,3,5,7,2,1);
INSERT INTO tictac_mistakes VALUES(1,1,1,5,9,4,1,0);
CREATE TABLE tictac_rejects (
	job INTEGER NOT NULL, 
	file INTEGER NOT NULL, 
	record BIGINT NOT NULL, 
	line BIGINT, 
	code TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (job, file, record)
)
 WITHOUT ROWID

;
INSERT INTO tictac_rejects VALUES(1,1,2,2,'repeated_sector','move 2 repeats sector 5, taken at move 1');
CREATE TABLE tictac_workers (
	name TEXT NOT NULL, 
	queues TEXT NOT NULL, 
	process TEXT NOT NULL, 
	concurrency INTEGER NOT NULL, 
	job INTEGER, 
	started_at DOUBLE NOT NULL, 
	alive_until DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('tictac_jobs',2);
CREATE INDEX tictac_sources_by_content ON tictac_sources (sha256);
CREATE INDEX tictac_chunks_by_state ON tictac_chunks (state, queue, job, number);
CREATE INDEX tictac_chunks_by_finish ON tictac_chunks (finished_at);
CREATE VIEW verdicts AS SELECT r.job, f.name AS file, r.record AS game, r.line, r.size, r.k,
        CASE r.verdict WHEN 0 THEN 'Altair' WHEN 1 THEN 'Ezio' WHEN 2 THEN 'Stale' WHEN 3 THEN 'Unfinished'
        END AS verdict, NULLIF(r.decided_at, 0) AS decided_at, r.length, r.opening, r.tags FROM tictac_verdicts r JOIN tictac_files f ON f.job = r.job AND f.number = r.file;
CREATE VIEW moves AS SELECT r.job, f.name AS file, r.record AS board, r.line, r.size, r.k, r.rules, r.strategy, r.player, r.status, r.winner,
        r."row", r.col, r.sector, r.score, r.outcome, r.tags FROM tictac_moves r JOIN tictac_files f ON f.job = r.job AND f.number = r.file;
CREATE VIEW mistakes AS SELECT r.job, f.name AS file, r.record AS game, r.move, CASE r.move & 1 WHEN 1 THEN 'Altair' ELSE 'Ezio' END AS side,
        r.played, r.better, CASE r.outcome_before WHEN 0 THEN 'loss' WHEN 1 THEN 'draw' WHEN 2 THEN 'win' END AS outcome_before,
        CASE r.outcome_after WHEN 0 THEN 'loss' WHEN 1 THEN 'draw' WHEN 2 THEN 'win' END AS outcome_after FROM tictac_mistakes r JOIN tictac_files f ON f.job = r.job AND f.number = r.file;
CREATE VIEW rejects AS SELECT r.job, f.name AS file, r.line, r.code, r.reason FROM tictac_rejects r JOIN tictac_files f ON f.job = r.job AND f.number = r.file;
COMMIT;
