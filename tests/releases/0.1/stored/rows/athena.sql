-- Copy each file into the S3 folder that its table names, and run each statement by itself.
-- Times are ISO 8601 text: read them with from_iso8601_timestamp.

CREATE EXTERNAL TABLE `customer` (
  `id` string,
  `email` string,
  `age` string,
  `notes` string,
  `photo` string,
  `interests` string,
  `scores` string
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
LOCATION 's3://BUCKET/PREFIX/Customer/'
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE EXTERNAL TABLE `order` (
  `customer` string,
  `number` bigint,
  `status` string,
  `placed_at` string,
  `total` decimal(38,2),
  `version` bigint
)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
LOCATION 's3://BUCKET/PREFIX/Order/'
TBLPROPERTIES ('skip.header.line.count' = '1');

