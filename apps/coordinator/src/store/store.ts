import { AssetStore } from "./asset-store.js";
import { BucketStore } from "./bucket-store.js";
import { Database } from "./database.js";
import { DataFolder } from "./folder.js";
import { JobStore } from "./job-store.js";

/** The data folder, which is the truth: all else is rebuilt from it. */
export interface Store {
  folder: DataFolder;
  database: Database;
  assets: AssetStore;
  buckets: BucketStore;
  jobs: JobStore;
}

export async function openStore(data: string, maxUploadBytes: number): Promise<Store> {
  const folder = new DataFolder(data);
  await folder.prepare();
  const database = await Database.open(folder.database);
  await folder.clearScratch();
  const assets = new AssetStore(folder, database, maxUploadBytes);
  const buckets = new BucketStore(folder, database);
  return { folder, database, assets, buckets, jobs: new JobStore(folder, database, assets) };
}
