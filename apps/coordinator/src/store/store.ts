import { AssetStore } from "./asset-store.js";
import { BucketStore } from "./bucket-store.js";
import { Database } from "./database.js";
import { DataFolder } from "./folder.js";
import { FrameStore } from "./frame-store.js";
import { JobStore } from "./job-store.js";
import { UserStore } from "./user-store.js";

/** The data folder, which is the truth: all else is rebuilt from it. */
export interface Store {
  folder: DataFolder;
  database: Database;
  assets: AssetStore;
  buckets: BucketStore;
  frames: FrameStore;
  jobs: JobStore;
  users: UserStore;
}

export async function openStore(data: string, maxUploadBytes: number): Promise<Store> {
  const folder = new DataFolder(data);
  await folder.prepare();
  const database = await Database.open(folder.database);
  await folder.clearScratch();
  await folder.upgrade();
  const assets = new AssetStore(folder, database, maxUploadBytes);
  const buckets = new BucketStore(folder, database);
  const [frames, jobs] = [new FrameStore(folder, database, buckets), new JobStore(folder, database, assets)];
  return { folder, database, assets, buckets, frames, jobs, users: new UserStore(database) };
}
